"""Parameters of the guard. They share `/**` files with the estimator's, and no model holds them."""

from .parameter import Parameter

GUARD = (
    Parameter(
        "cancel_actions",
        (),
        "Actions, of any type, whose goals are all cancelled at a stop and while it lasts. "
        "Empty finds the trajectory actions in the guard's namespace.",
        item=str,
        read_only=True,
    ),
    Parameter(
        "trigger_services",
        (),
        "Services that are called at each stop: a Trigger, an Empty, or a SetBool, which is sent "
        "true, and false at the resume.",
        item=str,
        read_only=True,
    ),
    Parameter(
        "stop_controllers",
        (),
        "Controllers that are deactivated if the robot does not stop, and activated at the resume. "
        "An arm may fall when an effort controller is deactivated.",
        item=str,
        read_only=True,
    ),
    Parameter(
        "controller_manager",
        "controller_manager",
        "The node that switches stop_controllers.",
        read_only=True,
    ),
    Parameter(
        "stop_timeout_s",
        1.0,
        "An arm that moves this long after a stop is an error, and every request is repeated. "
        "After half as long again, stop_controllers are deactivated.",
        0.1,
        60.0,
    ),
    Parameter(
        "still_speed",
        0.02,
        "Joint speed, in the driver's unit, up to which the arm stands. In a stop it may creep as "
        "far as this would take it in stop_timeout_s.",
        0.0,
    ),
    Parameter(
        "speed_scaling_topic",
        "",
        "A controller's control_msgs/SpeedScalingFactor topic, which is sent the speed scale. "
        "~/speed_scale says that a controller of your own follows that topic.",
        read_only=True,
    ),
    Parameter(
        "resume",
        "manual",
        "A stop ends by ~/resume, or with automatic also after a second without a cause. "
        "After a collision, a retreat or a failed stop it is always manual.",
        choices=("manual", "automatic"),
    ),
    Parameter(
        "slow_scale",
        0.25,
        "Speed scale while warming up, unfamiliar, adapting or insensitive, and under ~/override.",
        0.01,
        1.0,
    ),
    Parameter(
        "slow_speed_limit",
        0.0,
        "Joint speed, in the driver's unit, that slow motion may not stay above. 0 is no check.",
        0.0,
    ),
    Parameter("ramp_s", 2.0, "Time in which the speed scale rises from 0 to 1.", 0.01, 600.0),
    Parameter(
        "estimator_timeout_s", 0.25, "Silence of the estimator that stops the robot.", 0.1, 60.0
    ),
    Parameter(
        "retreat_action",
        "",
        "The FollowJointTrajectory action of ~/retreat. Empty takes the arm's active one among "
        "cancel_actions, or else the one that last had a goal.",
        read_only=True,
    ),
    Parameter(
        "retreat_distance",
        0.1,
        "The furthest that any joint moves in one ~/retreat, in the driver's unit.",
        0.002,
        10.0,
    ),
    Parameter(
        "retreat_speed",
        0.05,
        "Speed of the fastest joint in a ~/retreat, in the driver's unit.",
        0.01,
        100.0,
    ),
    Parameter("shadow", False, "Log each stop, and make none."),
)
