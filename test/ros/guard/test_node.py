"""The guard's process over DDS. The test publishes the conditions, and serves the stop targets."""

import json
import signal
import sys

import pytest
from support.needs_ros import require_ros

require_ros()

from action_msgs.msg import GoalStatus, GoalStatusArray
from action_msgs.srv import CancelGoal
from diagnostic_msgs.msg import DiagnosticArray, DiagnosticStatus
from rclpy import Parameter
from rclpy.callback_groups import ReentrantCallbackGroup
from rclpy.node import Node
from rclpy.parameter_client import AsyncParameterClient
from rclpy.qos import (
    DurabilityPolicy,
    QoSProfile,
    ReliabilityPolicy,
    qos_profile_action_status_default,
)
from rclpy.task import Future
from std_msgs.msg import Bool, Float64, String
from std_srvs.srv import Empty, SetBool, Trigger
from support.live import COMMAND, WITHOUT_OUR_MESSAGES, ros_args

from dense_armor_ros.ros.guard.graph import interface

pytestmark = pytest.mark.slow

KEPT = QoSProfile(depth=1, durability=DurabilityPolicy.TRANSIENT_LOCAL)


class Cell:
    """Says `words` at 20 Hz, and counts what the guard asks of `arm`, `pause` and worse targets."""

    def __init__(self, lab, parameters, command=COMMAND):
        probe = self.probe = lab.probe()
        node, self.until = probe.node, probe.until
        self.words, self.scales, self.reports = "no_data", [], []
        self.cancels, self.pauses = [], 0
        self._conditions = node.create_publisher(String, "state_estimator/conditions", 100)
        node.create_timer(0.05, lambda: self.say(self.words))
        node.create_subscription(Float64, "guard/speed_scale", self._on_scale, 1000)
        node.create_subscription(DiagnosticArray, "/diagnostics", self._on_diagnostics, 50)
        self.state, self.speed, self.servo, self.empties = {}, None, [], []
        speeds = node.create_publisher(Float64, "state_estimator/joint_speed", 1)
        node.create_timer(
            0.05, lambda: self.speed is None or speeds.publish(Float64(data=self.speed))
        )
        node.create_subscription(String, "guard/state", self._on_state, KEPT)
        self._clients = {
            name: node.create_client(Trigger, f"guard/{name}")
            for name in ("resume", "allow_warm_up", "retreat")
        }
        node.create_service(SetBool, "pause_servo", self._on_pause_servo)
        node.create_service(Empty, "stop_move", lambda _, done: self.empties.append(1) or done)
        node.create_service(CancelGoal, "arm/_action/cancel_goal", self._on_cancel)
        node.create_service(Trigger, "pause", self._on_pause)
        node.create_service(Trigger, "refuses", lambda *_: Trigger.Response(message="local mode"))
        node.create_service(Trigger, "hangs", self._hang, callback_group=ReentrantCallbackGroup())
        settings = {"estimator_timeout_s": 60, "ramp_s": 0.2, **parameters}
        probe.process = lab.process(*command, "guard", *ros_args(probe.namespace, settings))
        self.until(lambda: self.scales)

    def say(self, words):
        self.words = words
        self._conditions.publish(String(data=words))

    def call(self, service):
        self.until(self._clients[service].service_is_ready)
        answer = self._clients[service].call_async(Trigger.Request())
        self.until(answer.done)
        return answer.result()

    def resume(self):
        return self.call("resume")

    def add_node(self, name):
        node = Node(name, namespace=self.probe.namespace)
        self.probe.executor.add_node(node)
        return node

    def run(self, scale=1.0):
        self.say("")
        self.until(lambda: self.resume().success)
        self.scale_becomes(scale)

    def scale_becomes(self, scale, meanwhile=lambda: None):
        start = len(self.scales)
        self.until(lambda: scale in self.scales[start:], meanwhile)

    def report(self, *texts):
        def matching():
            return [one for one in self.reports if all(text in one.message for text in texts)]

        self.reports.clear()
        return self.until(matching)[0]

    def _on_state(self, message):
        self.state = json.loads(message.data)

    def _on_pause_servo(self, request, _):
        self.servo.append(request.data)
        return SetBool.Response(success=True)

    def _on_scale(self, message):
        self.scales.append(message.data)

    def _on_diagnostics(self, message):
        ours = f"{self.probe.namespace[1:]}/guard:"
        self.reports += [one for one in message.status if one.name.startswith(ours)]

    def _on_cancel(self, request, response):
        self.cancels.append(request)
        return response

    def _on_pause(self, *_):
        self.pauses += 1
        return Trigger.Response(success=True)

    async def _hang(self, *_):
        await Future()


@pytest.fixture(scope="module")
def cell(module_lab):
    """As after a pip install."""
    targets = {
        "cancel_actions": "[absent_action,arm]",
        "trigger_services": "[hangs,late,refuses,pause,pause,pause_servo,stop_move,"
        "probe/get_parameters]",
    }
    return Cell(module_lab, targets, WITHOUT_OUR_MESSAGES)


def test_it_starts_stopped_and_cancels_all_goals_but_calls_no_trigger(cell):
    cell.until(lambda: len(cell.cancels) >= 3)
    assert cell.cancels[0] == CancelGoal.Request(), "no goal and no stamp means every goal"
    cell.until(lambda: "no_data" in (answer := cell.resume()).message and not answer.success)
    assert cell.pauses == 0 and set(cell.scales) == {0.0}


def test_a_single_alarming_message_reaches_each_target_past_the_bad_ones(cell):
    cell.run()
    cancels, pauses = len(cell.cancels), cell.pauses
    cell.say("contact")
    cell.say("")
    cell.scale_becomes(0.0)
    cell.until(lambda: len(cell.cancels) > cancels + 2)
    report = cell.report(
        "absent_action is missing",
        "late is missing",
        "hangs did not answer",
        "refuses refused: 'local mode'",
        "get_parameters is a rcl_interfaces/srv/GetParameters, not a Trigger",
        "stopped: contact; call",
    )
    assert report.level == DiagnosticStatus.ERROR
    assert cell.pauses == pauses + 1
    cell.probe.logged("stopped: contact")

    calls = []
    cell.probe.node.create_service(Trigger, "late", lambda _, done: calls.append(1) or done)
    cell.until(lambda: calls)


def test_each_service_is_called_by_its_type_and_a_pause_is_undone(cell):
    cell.run()
    cell.until(lambda: cell.servo[-1:] == [False])
    empties = len(cell.empties)
    cell.say("contact")
    cell.until(lambda: cell.servo[-1] and len(cell.empties) == empties + 1)
    cell.run()
    cell.until(lambda: not cell.servo[-1])
    assert len(cell.empties) == empties + 1


def test_the_state_reaches_a_program_that_starts_late(cell):
    cell.run()
    cell.say("contact,unfamiliar")
    cell.say("unfamiliar")
    cell.until(lambda: cell.state["causes"] and not cell.state["active"])
    late = []
    cell.probe.node.create_subscription(String, "guard/state", late.append, KEPT)
    state = json.loads(cell.until(lambda: late)[0].data)
    assert all(isinstance(text, str) for text in state.pop("errors"))
    assert state == {
        "state": "stopped",
        "causes": ["contact"],
        "active": [],
        "slow_for": ["unfamiliar"],
        "slows": False,
        "needs": ["resume"],
        "shadow": False,
        "retreat": "",
    }
    assert "no FollowJointTrajectory action" in cell.call("retreat").message


def test_a_goal_that_goes_on_after_its_cancel_is_reported(cell):
    cell.run()
    goals = cell.probe.node.create_publisher(
        GoalStatusArray, "arm/_action/status", qos_profile_action_status_default
    )
    goals.publish(GoalStatusArray(status_list=[GoalStatus(status=GoalStatus.STATUS_EXECUTING)]))
    cell.say("no_data")
    cell.report("arm refused, or took over 1 s, to end a goal")
    goals.publish(GoalStatusArray())


def test_override_lapses_and_stops_the_robot_again(cell):
    cell.run()
    cell.say("contact")
    cell.scale_becomes(0.0)
    button = cell.probe.node.create_publisher(Bool, "guard/override", 1)
    cell.scale_becomes(0.25, lambda: button.publish(Bool(data=True)))
    pauses = cell.pauses
    cell.scale_becomes(0.0)
    cell.until(lambda: cell.pauses > pauses)


def test_a_scale_that_an_operator_lowered_is_never_raised(cell):
    cell.run()
    operator = cell.probe.node.create_publisher(Float64, "guard/speed_scale", 1)
    cell.until(lambda: operator.get_subscription_count() == 2)
    cell.scale_becomes(0.4, lambda: operator.publish(Float64(data=0.4)))
    cell.report("holds the scale to 0.4")
    cell.say("contact")
    cell.scale_becomes(0.0)
    cell.scales.clear()
    cell.run(0.4)
    cell.probe.spin(0.3)
    assert max(cell.scales) == 0.4
    operator.publish(Float64(data=1.0))
    cell.until(lambda: cell.scales[-3:] == [1.0] * 3)


def test_the_scale_rises_in_more_steps_than_the_heartbeat_has(cell):
    def steps_of_a_ramp():
        cell.say("contact")
        cell.scale_becomes(0.0)
        cell.scales.clear()
        cell.run()
        return len(set(cell.scales))

    cell.until(lambda: steps_of_a_ramp() > 8)  # The ramp lasts four beats.


def test_a_guard_that_is_ended_stops_the_robot_first(cell):
    cell.run()
    cancels, pauses = len(cell.cancels), cell.pauses
    cell.probe.process.popen.send_signal(signal.SIGINT)
    cell.until(lambda: len(cell.cancels) > cancels and cell.pauses > pauses)
    cell.until(lambda: cell.scales[-1] == 0.0)
    assert cell.probe.process.wait() == 0
    assert "Traceback" not in cell.probe.process.log


def test_shadow_logs_each_stop_and_makes_none(lab):
    settings = {"cancel_actions": "arm", "trigger_services": "pause", "contact.threshold": 6}
    cell = Cell(lab, {**settings, "shadow": True, "shadw": True})
    for cause in ("collision", "contact"):
        cell.say("")
        cell.until(lambda: cell.reports and "stopped:" not in cell.reports[-1].message)
        cell.say(cause)
        cell.probe.logged(f"shadow: would have stopped: {cause}")
        cell.report(f"stopped: {cause}")
    assert cell.probe.process.stop() == 0
    assert (cell.cancels, cell.pauses, set(cell.scales)) == ([], 0, {1.0})
    assert "'shadw'; did you mean 'shadow'?" in cell.probe.process.log
    assert "contact.threshold" not in cell.probe.process.log


def test_shadow_is_switched_while_it_runs(lab):
    cell = Cell(
        lab, {"cancel_actions": "arm", "trigger_services": "[pause,pause_servo]", "shadow": True}
    )
    parameters = AsyncParameterClient(cell.probe.node, "guard")
    cell.until(parameters.services_are_ready)
    cell.say("contact")
    cell.report("would have stopped", "contact")
    parameters.set_parameters([Parameter("shadow", value=False)])
    cell.until(lambda: cell.cancels and cell.pauses and cell.servo and cell.scales[-1] == 0.0)
    parameters.set_parameters([Parameter("shadow", value=True)])
    cell.until(lambda: cell.scales[-1] == 1.0 and cell.servo == [True, False])
    cell.until(lambda: cell.state["shadow"])


def test_an_arm_that_runs_on_is_an_error_and_one_that_stops_is_timed(lab):
    cell = Cell(lab, {"trigger_services": "pause"})
    cell.speed = 0.0
    cell.run()
    cell.speed = 0.8
    cell.probe.spin(0.3)
    cell.say("contact")
    assert cell.report("the robot moved during the stop").level == DiagnosticStatus.ERROR
    cell.until(lambda: cell.pauses >= 3)
    cell.speed = 0.0
    cell.probe.logged("s after the stop")


def test_a_listener_neither_hides_that_nothing_obeys_nor_lets_a_warm_up_run(lab):
    cell = Cell(lab, {})
    cell.say("warming_up")
    cell.until(lambda: "allow_warm_up" in cell.state.get("needs", ()))
    assert "allow_warm_up" in cell.resume().message
    assert cell.report("nothing obeys the guard").level == DiagnosticStatus.ERROR
    assert set(cell.scales) == {0.0}
    assert cell.call("allow_warm_up").success
    cell.scale_becomes(0.25)


def test_it_finds_the_trajectory_actions_of_its_own_namespace_only(lab):
    cell, cancelled = Cell(lab, {}), set()
    for name in ("other_arm/controller", "controller"):
        cell.probe.node.create_service(
            CancelGoal,
            f"{name}/follow_joint_trajectory/_action/cancel_goal",
            lambda _, answer, name=name: cancelled.add(name) or answer,
        )
    cell.probe.logged(f"found {cell.probe.namespace}/controller/follow_joint_trajectory")
    cell.until(lambda: cancelled)
    cell.run()
    cell.until(lambda: cell.reports and cell.reports[-1].level == DiagnosticStatus.OK)
    assert cancelled == {"controller"} and "other_arm" not in cell.probe.process.log


def test_a_second_estimator_stops_the_robot_but_a_restarted_one_does_not(lab):
    cell = Cell(lab, {"cancel_actions": "arm", "estimator_timeout_s": 1})
    cell.run()
    second = cell.probe.node.create_publisher(String, "state_estimator/conditions", 1)
    assert cell.report("more than one estimator").level == DiagnosticStatus.ERROR
    assert "second_estimator" in cell.resume().message
    cell.probe.node.destroy_publisher(second)
    cell.run()

    cell.say = lambda _: None  # Its publisher stays listed, as a killed process's does.
    cell.report("nothing is heard")
    restarted = cell.probe.node.create_publisher(String, "state_estimator/conditions", 1)
    cell.say = lambda words: restarted.publish(String(data=words))
    cell.run()
    assert cell.report("running").level == DiagnosticStatus.OK


def test_the_log_names_the_setting_with_which_moveit_aborts_a_slowed_move(lab):
    cell = Cell(lab, {"cancel_actions": "arm"})
    move_group = cell.add_node("move_group")
    cell.run()
    cell.say("unfamiliar")
    cell.probe.logged("trajectory_execution.execution_duration_monitoring")
    move_group.declare_parameter("trajectory_execution.execution_duration_monitoring", False)
    cell.until(lambda: "MoveIt" not in cell.report("slowed").message)


def test_the_example_watchdog_stops_the_robot_when_the_guard_is_killed(lab):
    cell = Cell(lab, {})
    arguments = [*ros_args(cell.probe.namespace), "-r", "stop:=pause"]
    watchdog = lab.process(sys.executable, "examples/watch_guard.py", *arguments)
    cell.until(lambda: "watching" in "".join(watchdog.log.splitlines()[-1:]))
    pauses = cell.pauses
    cell.probe.process.popen.kill()
    cell.until(lambda: cell.pauses > pauses)


@pytest.fixture
def kind():
    """Of a controller's speed scale."""
    names = (f"{one}/msg/SpeedScalingFactor" for one in ("control_msgs", "sim_arm_msgs"))
    return next(filter(None, map(interface, names)), None) or pytest.skip("no SpeedScalingFactor")


def test_a_late_best_effort_controller_gets_the_scale_and_a_recorder_is_none(lab, kind):
    topic, factors = "controller/speed_scaling_input", []
    cell = Cell(lab, {"speed_scaling_topic": topic})
    cell.probe.node.create_subscription(kind, topic, lambda one: factors.append(one.factor), KEPT)
    assert cell.report("has no controller that subscribes").level == DiagnosticStatus.ERROR
    cell.run()
    cell.say("unfamiliar")
    cell.until(lambda: factors[-1:] == [0.25])
    cell.probe.spin(2.5)  # Until the scale is no longer repeated for the recorder.
    late = []
    qos = QoSProfile(depth=1, reliability=ReliabilityPolicy.BEST_EFFORT)
    cell.add_node("controller").create_subscription(kind, topic, late.append, qos)
    assert cell.until(lambda: late)[0].factor == 0.25
    cell.until(lambda: not cell.state["errors"])


def test_an_inactive_controller_neither_obeys_nor_slows_a_warm_up(lab, kind):
    services = pytest.importorskip("sim_arm_msgs.srv")
    listed = interface("sim_arm_msgs/msg/ControllerState")(name="controller", state="active")
    topic = "controller/speed_scaling_input"
    cell = Cell(lab, {"speed_scaling_topic": topic})
    node = cell.add_node("controller")
    node.create_subscription(kind, topic, lambda _: None, KEPT)
    node.create_service(
        services.ListControllers,
        "controller_manager/list_controllers",
        lambda *_: services.ListControllers.Response(controller=[listed]),
    )
    cell.run()
    cell.until(lambda: not cell.state["errors"])
    cell.say("warming_up")
    cell.probe.spin(1.0)
    assert cell.state["state"] == "slowed"
    listed.state = "inactive"
    report = cell.report("belongs to an inactive controller", "warm_up_not_allowed")
    assert report.level == DiagnosticStatus.ERROR


def test_the_controller_gets_the_scale_and_keeps_an_operators_earlier_one(lab, kind):
    topic, kept = "/arm/speed_scaling_input", DurabilityPolicy.TRANSIENT_LOCAL
    qos, factors = QoSProfile(depth=100, durability=kept), []
    operator = lab.probe().node.create_publisher(kind, topic, qos)
    operator.publish(kind(factor=0.5))
    cell = Cell(lab, {"speed_scaling_topic": topic})
    cell.probe.node.create_subscription(kind, topic, lambda one: factors.append(one.factor), qos)
    cell.report("holds the scale to 0.5")
    cell.until(lambda: factors[-1:] == [0.0])
    cell.run(0.5)
    cell.until(lambda: factors[-1] == 0.5)
    assert max(factors) == 0.5
    cell.say("contact")
    cell.until(lambda: factors[-1] == 0.0)
    operator.publish(kind(factor=1.0))
    cell.until(lambda: 1.0 in factors and factors[-1] == 0.0)


@pytest.mark.parametrize(
    ("setting", "cause"),
    [
        ({"resume": "auto"}, "resume must be one of manual, automatic"),
        ({"cancel_actions": "[arm/follow-trajectory]"}, "is not a ROS name"),
    ],
)
def test_a_bad_setting_stops_the_start_with_its_cause(lab, setting, cause):
    process = lab.process(*COMMAND, "guard", *ros_args("/bad", setting))
    assert process.wait() == 2
    assert cause in process.log
