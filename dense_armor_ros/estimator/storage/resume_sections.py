"""The sections under `resume/`, with which a model goes on exactly where it was saved.

They hold nothing learned. One of another version is dropped, and its stage starts afresh.
"""

from ..model.buffer import ROWS
from ..model.free_effort import PARTS
from ..model.learned.regressor import SLOTS
from ..signals.motion import MOTION_ROWS
from .fields import ARRAYS, BOOL, F4, F8, I1, I8, TEXT, Field, Section, Values

J = ("joints",)
BANDS = (3, "joints")

DECISION = Section(
    "decision",
    1,
    "Where the input stood, and whether it alarmed.",
    (
        Field("last_time", F8, (), "s", optional=True),
        Field("last_step", F8, (), "s", "last_step_s", low=0),
        Field("alarmed", BOOL, attribute="alarm.on"),
        Field("kind", TEXT, attribute="alarm.kind", optional=True),
    ),
)

MONITORS = Section(
    "monitors",
    2,
    "What the last tick found.",
    (
        Field("ready", BOOL),
        Field("novel", BOOL),
        Field("dull", BOOL),
        Field("paused", F8, ("joints_and_sum",), "s", "monitors.frozen.paused_s", low=0),
        Field("payload_problem", TEXT, attribute="bank.problem"),
        Field("mismatch", TEXT, attribute="monitors.mismatch.cause"),
        Field("mismatch_evidence", F8, (), "s", "monitors.mismatch.evidence_s", low=0),
        Field("novelty", F8, attribute="novelty.novelty", low=0),
        Field("prototype", I8, attribute="novelty.prototype", low=-1),
        Field("steps_allowed", F8, attribute="learning.adaptation.steps_allowed", low=0),
    ),
)

MOTION = Section(
    "motion",
    1,
    "The motion filter.",
    (
        Field("stages", F8, (3, MOTION_ROWS, "joints"), "by row", form=ARRAYS),
        Field("age", F8, (), "s", "age_s", low=0),
        Field("still", F8, (), "s", "still_s", low=0),
        Field("since_tick", F8, (), "s", "since_tick_s", low=0),
        Field("ticks", I8, low=0, high=2, optional=True),
        Field("period", F8, (), "s", "period_s", low=1e-9),
        Field("tuned_period", F8, (), "s", "step_s", low=1e-9),
        Field("steady_acceleration", F8, J, "rad/s²"),
        Field("anchor", F8, J, "rad"),
        Field("gathered", F8, J, "effort · s"),
        Field("gathered_time", F8, (), "s", "gathered_s", low=0),
    ),
)

RESIDUAL = Section(
    "residual",
    2,
    "The residual filter and its scores.",
    (
        Field("filter", F8, (5, "joints"), "effort", "filter.state"),
        Field("settling", BOOL),
        Field("stall_time", F8, (), "s", "stall.left_s", low=0),
        Field("stall_score", F8, attribute="stall.near_miss", low=0, optional=True),
        Field("stall_velocity", F8, J, "rad/s", "stall.velocity"),
        Field("stall_joints", BOOL, J, attribute="stall.opposed"),
        Field("stall_uncertainty", F8, J, "effort", "stall.uncertainty", low=0),
        Field("stall_effort", F8, J, "effort", "stall.held"),
        Field("contact_score", F8, low=0),
        Field("collision_score", F8, low=0),
        Field("recent_score", F8, low=0),
    ),
)

FREE_EFFORT = Section(
    "free_effort",
    3,
    "The latest prediction, with its dead bands and noise scales.",
    (
        Field("effort", F8, J, "effort"),
        Field("friction", F8, J, "effort"),
        Field("assumed_friction", F8, J, "effort", low=0),
        Field("parts", F8, (3, PARTS, "joints"), "by row"),
        Field("limits", F8, (3, *BANDS), "effort"),
        Field("jerk", F8, J, "effort", low=0),
        Field("jolt", F8, J, "effort", low=0),
        Field("coupling", F8, low=0, high=1),
        Field("noise", F8, BANDS, "effort", low=0),
        Field("uncertainty", F8, BANDS, "effort", low=0),
        Field("unsureness", F8, low=0),
    ),
    lambda v: "" if (v["limits"][2] > 0.0).all() else "a noise scale is not positive",
)

CAUSES = Section(
    "causes",
    2,
    "A grip that is under way, and the latest alarm and label.",
    (
        Field("handover", F8, J, "effort", "grips.handover"),
        Field("handover_time", F8, (), "s", "grips.handover_s", low=0),
        Field("alert_time", F8, (), "s", "grips.alert_s", low=0),
        Field("began_standing", BOOL, attribute="grips.began_standing"),
        Field("noted_at", F8, (), "s", "false_alarms.noted_at"),
        Field("touched_at", F8, (), "s", "false_alarms.touched_at"),
    ),
)

GATE = Section(
    "gate",
    1,
    "The samples that wait in the training gate.",
    (
        Field("tables", F4, ("gate", ROWS, "joints"), "by row"),
        Field("clocks", F8, ("gate",), "s"),
        Field("weights", F8, ("gate",), low=0, high=1),
        Field("labelled_free", BOOL, ("gate",)),
        Field("taken", I8, low=0),
        Field("judged", I8, low=0, high="taken"),
        Field("taken_at", F8, (), "s"),
        Field("touched_at", F8, (), "s"),
    ),
)


def _refit_problem(values: Values) -> str:
    search = [values[name] for name in ("factors", "harmonics", "candidates") if name in values]
    whole = not search or (len(search) == 3 and len(search[2]) == 2 * len(search[1]))
    fits = len(values["robust_weights"]) > 0 and values["robust_weights"].any()
    return "" if whole and (fits or search) else "the refit step is incomplete"


REFIT = Section(
    "refit",
    1,
    "What one joint's refit steps hand on. Without it that joint begins again.",
    (
        Field("columns", I8, ("columns",), low=0, below=2 * SLOTS),
        Field("values", F4, ("columns", "samples")),
        Field("residual", F4, ("samples",), "effort"),
        Field("robust_weights", F8, ("samples",), low=0),
        Field("precision", F8, ("samples",), "1/effort²", low=0),
        Field("factors", I8, (2, "terms"), low=0, below="signals", optional=True),
        Field("harmonics", I1, ("terms", "joints"), low=-2, high=2, optional=True),
        Field("candidates", F4, ("parts", "samples"), optional=True),
    ),
    _refit_problem,
)
