"""Parameters that only the ROS node acts on."""

from .parameter import Parameter

NODE = (
    Parameter("model_path", "", "Model file, loaded at start if it exists, and target of ~/save."),
    Parameter(
        "budget_ms", 10.0, "Time allowed per sample; overruns are counted and reported.", 0.001
    ),
    Parameter(
        "heartbeat_hz",
        20.0,
        "Rate of ~/clear_to_move, which is also published the moment it changes.",
        1.0,
        200.0,
    ),
    Parameter(
        "incidents.folder",
        "",
        "Where each alarm's recording and facts are kept. Empty keeps none. Give each arm its own.",
    ),
    Parameter(
        "incidents.max_mb",
        200.0,
        "Megabytes that the incidents may take. Expected contacts go first, then the oldest.",
        0.001,
    ),
    Parameter("input.topic", "joint_states", "The JointState topic.", read_only=True),
    Parameter(
        "input.reliable",
        False,
        "Subscribe reliably. A best-effort publisher is then not heard at all.",
        read_only=True,
    ),
    Parameter(
        "input.queue_size",
        200,
        "Samples that may wait for an answer. Beyond it the oldest are dropped and counted.",
        1,
        2000,
    ),
    Parameter(
        "input.max_wait_s",
        0.25,
        "A sample that has waited this long is dropped and counted, if a newer one is there. "
        "A gap this long in the stamps counts as dropped samples too.",
        0.001,
        60.0,
    ),
    Parameter(
        "input.hold_s",
        1.0,
        "How long ~/clear_to_move stays false after samples were dropped or lost.",
        0.05,
        3600.0,
    ),
    Parameter(
        "save.automatic", True, "Save to model_path periodically and at shutdown, while learning."
    ),
    Parameter("save.period_s", 60.0, "Time between automatic saves.", 0.01),
    Parameter(
        "teach.timeout_s",
        2.0,
        "A label on ~/teach ends when it is not repeated for this long.",
        0.01,
        3600.0,
    ),
)

NOT_RESTORED = ("model_path", "incidents.folder", "input.topic", "urdf.topic", "save.automatic")
"""These say how one run is wired, so the node never takes them from a model file."""
