"""The sections under `resume/`, with which a model goes on exactly where it was saved.

They hold nothing learned. One of another version is dropped, and its stage starts afresh.
"""

from ..dynamics.at_rest import MEANS
from ..dynamics.buffer import ROWS
from ..dynamics.free_effort import PARTS
from ..dynamics.learned.regressor import SLOTS
from ..signals.motion import MOTION_ROWS
from .fields import ARRAYS, BOOL, F4, F8, I1, I8, TEXT, TUPLE, Field, Section, Values

J = ("joints",)
BANDS = (3, "joints")

DECISION = Section(
    "decision",
    1,
    "Where the input stood, and whether it alarmed.",
    (
        Field("last_time", F8, (), "s", optional=True),
        Field("last_step", F8, (), "s", "last_step_s", low=0),
        Field("alarmed", BOOL, attribute="detector.filter.alarmed"),
    ),
)

MONITORS = Section(
    "monitors",
    1,
    "What the last tick found.",
    (
        Field("ready", BOOL),
        Field("payload_problem", TEXT, attribute="bank.problem"),
        Field("mismatch", TEXT, attribute="mismatch_monitor.cause"),
        Field("mismatch_evidence", F8, (), "s", "mismatch_monitor.evidence_s", low=0),
        Field("novelty", F8, attribute="novelty.novelty", low=0),
        Field("prototype", I8, attribute="novelty.prototype", low=-1),
        Field("steps_allowed", F8, attribute="adaptation.steps_allowed", low=0),
        Field("quiet_at", F8, (), "s", "adaptation.quiet_at"),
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
    1,
    "The residual filter and its scores.",
    (
        Field("filter", F8, (5, "joints"), "effort", "filter.state"),
        Field("z", F8, J),
        Field("contact_score", F8, low=0),
        Field("collision_score", F8, low=0),
        Field("recent_score", F8, low=0),
    ),
)

FREE_EFFORT = Section(
    "free_effort",
    1,
    "The latest prediction, with its dead bands and noise scales.",
    (
        Field("effort", F8, J, "effort"),
        Field("friction", F8, J, "effort"),
        Field("assumed_friction", F8, J, "effort", low=0),
        Field("parts", F8, (3, PARTS, "joints"), "by row"),
        Field("centre", F8, BANDS, "effort"),
        Field("jerk", F8, J, "effort", low=0),
        Field("dead_band", F8, BANDS, "effort", low=0),
        Field("high_noise", F8, J, "effort", low=0),
        Field("uncertainty", F8, BANDS, "effort", low=0),
        Field("scale", F8, BANDS, "effort", low=1e-300),
        Field("temperature_unknown", F8, (), "s", "slow_drift.unknown_s", low=0, optional=True),
        Field("unsureness", F8, low=0),
    ),
)

CAUSES = Section(
    "causes",
    1,
    "A grip or a stop under way, and the alarm that waits for its outcome.",
    (
        Field("handover", F8, J, "effort"),
        Field("handover_time", F8, (), "s", "handover_s", low=0),
        Field("alert_time", F8, (), "s", "alert_s", low=0),
        Field("began_standing", BOOL, optional=True),
        Field("deferred", F8, (2,), low=0, form=TUPLE),
        Field("before_stop", F8, (2, "joints"), "rad/s, effort", "braking.before"),
        Field("stop_time", F8, (), "s", "braking.since_s", low=0),
        Field("stop_impulses", F8, (2, "joints"), "effort · s", "braking.impulses"),
        Field("stop_jolt", F8, J, "effort", "braking.jolt", low=0),
        Field("lead_time", F8, (), "s", "lead.since_s", low=0, optional=True),
        Field("lead_step", F8, J, "effort", "lead.step", optional=True),
        Field("lead_inertial", F8, (2, "joints"), "effort", "lead.inertial", optional=True),
        Field("noted_at", F8, (), "s", "false_alarms.noted_at"),
        Field("touched_at", F8, (), "s", "false_alarms.touched_at"),
    ),
)

AT_REST = Section(
    "at_rest",
    1,
    "What the joints of a standing arm have held, and how that has changed.",
    (
        Field("means", F8, (MEANS, "joints"), "by row"),
        Field("z", F8, J),
        Field("settled", F8, (), "s", "settled_s", low=0),
        Field("score", F8, low=0),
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
