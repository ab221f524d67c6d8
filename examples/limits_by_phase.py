"""Sets the limits in newtons for each phase of a program, before that phase begins."""

import rclpy
from rcl_interfaces.srv import SetParametersAtomically
from rclpy.node import Node
from rclpy.parameter import Parameter

PHASES = {
    # Near people the arm must feel 80 N, or slow down, and no force is ignored.
    "hand over": {"contact.require_n": 80.0, "contact.ignore_below_n": 0.0},
    # Inside the machine a hose drags on the tool with up to 25 N.
    "load the machine": {"contact.require_n": 0.0, "contact.ignore_below_n": 25.0},
}
PATIENCE_S = 30.0


def enter(node, client, phase):
    """Returns once the limits hold, from the next sample on. Both change together, or neither."""
    limits = [Parameter(name, value=n).to_parameter_msg() for name, n in PHASES[phase].items()]
    answer = client.call_async(SetParametersAtomically.Request(parameters=limits))
    rclpy.spin_until_future_complete(node, answer, timeout_sec=PATIENCE_S)
    if not (answer.done() and answer.result().result.successful):
        raise SystemExit(f"the estimator did not take the limits for {phase!r}; do not move")


def main():
    rclpy.init()
    node = Node("limits_by_phase")
    client = node.create_client(
        SetParametersAtomically, "state_estimator/set_parameters_atomically"
    )
    client.wait_for_service(PATIENCE_S)
    for phase in PHASES:
        enter(node, client, phase)
        node.get_logger().info(phase)  # Here, run that phase's motion.


if __name__ == "__main__":
    main()
