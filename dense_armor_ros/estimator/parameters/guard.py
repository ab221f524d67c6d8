"""Parameters of the guard. They share `/**` files with the estimator's, and no model holds them."""

from .parameter import Parameter

GUARD = (
    Parameter(
        "cancel_actions",
        (),
        "Actions, of any type, whose goals are all cancelled at a stop and while it lasts.",
        item=str,
        read_only=True,
    ),
    Parameter(
        "trigger_services",
        (),
        "std_srvs/Trigger services that are called once at each stop.",
        item=str,
        read_only=True,
    ),
    Parameter(
        "speed_scaling_topic",
        "",
        "A controller's control_msgs/SpeedScalingFactor topic, which is sent the speed scale.",
        read_only=True,
    ),
    Parameter(
        "resume",
        "manual",
        "A stop ends by ~/resume, or with automatic also after a second without a cause. "
        "After a collision it is always manual.",
        choices=("manual", "automatic"),
    ),
    Parameter(
        "slow_scale",
        0.25,
        "Speed scale while warming up, unfamiliar or adapting, and under ~/override.",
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
    Parameter("shadow", False, "Log each stop, and make none.", read_only=True),
)
