"""Parameters of the estimator's stages."""

from .parameter import Parameter

PIPELINE = (
    Parameter(
        "joints",
        (),
        "Joints to use. Empty: those of the model, else those with effort at the start.",
        item=str,
        read_only=True,
    ),
    Parameter(
        "stale_after_s", 0.5, "Input that stops or freezes for this long is no_data.", 0.01, 60.0
    ),
    Parameter(
        "features.type",
        "residual",
        "residual learns the free-motion effort; external takes effort as external torque; "
        "raw gives efforts to the classifier as they come.",
        choices=("residual", "external", "raw"),
        read_only=True,
    ),
    Parameter(
        "features.angle_unit",
        "auto",
        "Unit of positions. auto tells degrees from radians by the motion while warming up.",
        choices=("auto", "radians", "degrees"),
        read_only=True,
    ),
    Parameter(
        "contact.threshold",
        8.5,
        "Residual that counts as contact, in noise units. Lower is more sensitive.",
        0.1,
        1000.0,
    ),
    Parameter(
        "contact.effort_limits",
        (),
        "Ceilings on the effort itself, one per joint in the order of joints, that alarm in "
        "every status. 0 leaves a joint unlimited, and a single value holds for all.",
        0.0,
        item=float,
    ),
    Parameter(
        "contact.expected_factor",
        3.0,
        "While ~/expect_contact is true, contact up to this many times contact.threshold does "
        "not stop the guard. A person's touch within it does not either.",
        1.0,
        1000.0,
    ),
    Parameter(
        "contact.expected_max_s",
        5.0,
        "~/expect_contact excuses nothing once it has been true for this long without a break.",
        0.01,
        3600.0,
    ),
    Parameter(
        "collision.threshold",
        25.0,
        "Sudden rise of the residual that counts as an impact, in noise units. "
        "Lower is more sensitive.",
        0.1,
        1000.0,
    ),
    Parameter(
        "classifier.type",
        "auto",
        "Learner that is taught the labels. auto is knn to name events, and softmax for single "
        "samples. Another one is taught the kept examples.",
        choices=("auto", "softmax", "naive_bayes", "knn", "lvq"),
    ),
    Parameter(
        "classes.harmless",
        (),
        "Taught classes that count as expected_contact, near the place, direction and size of "
        "their examples. A person's touch that is like one there, or that adds under a third to "
        "one, does not stop the guard either. Collisions and effort limits always do.",
        item=str,
    ),
    Parameter("calibration.enabled", False, "Calibrate the probability of a touch on the labels."),
    Parameter(
        "decision.filter",
        "hysteresis",
        "How probabilities become a steady label.",
        choices=("hysteresis", "markov", "none"),
    ),
    Parameter(
        "decision.on_probability", 0.5, "Hysteresis: probability of a touch that alarms.", 0.0, 1.0
    ),
    Parameter(
        "decision.off_probability",
        0.1,
        "Hysteresis: probability of a touch below which the alarm ends.",
        0.0,
        1.0,
    ),
    Parameter("decision.latch_collision", False, "Hold collision until ~/clear_collision."),
    Parameter("learning.enabled", True, "False freezes all learning and automatic saving."),
    Parameter(
        "learning.warm_up_s",
        60.0,
        "Motion to see before labels are given, without a URDF that fits.",
        1.0,
        3600.0,
    ),
    Parameter(
        "learning.history_s",
        30.0,
        "How long after a touch it can still be labelled.",
        1.0,
        300.0,
        read_only=True,
    ),
    Parameter(
        "drift.novelty_after_s",
        3.0,
        "Unfamiliar motion that lasts this long raises a novelty alarm.",
        0.1,
        3600.0,
    ),
    Parameter(
        "payload.unnamed",
        False,
        "Let a weight that was carried before come and go without a name or an alarm. That also "
        "excuses a pull on the standing tool which equals such a weight.",
    ),
    Parameter("drift.wrapper", False, "Replace the classifier when its loss on labels rises."),
    Parameter("drift.adapt", True, "Replace a stale dynamics model. False only raises the alarm."),
)
