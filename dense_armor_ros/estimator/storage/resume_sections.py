"""The sections under `resume/`, with which a model goes on exactly where it was saved.

They hold nothing learned. One of another version is dropped, and its stage starts afresh.
"""

from ..dynamics.buffer import ROWS
from ..dynamics.learned.regressor import SLOTS
from ..signals.motion import MOTION_ROWS
from .fields import BOOL, F4, F8, I1, I8, TEXT, Field, Section, Values

J = ("joints",)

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
        Field("stages", F8, (3, MOTION_ROWS, "joints"), "by row"),
        Field("age", F8, (), "s", "age_s", low=0),
        Field("still", F8, (), "s", "still_s", low=0),
        Field("since_tick", F8, (), "s", "since_tick_s", low=0),
        Field("period", F8, (), "s", "period_s", low=1e-9),
        Field("tuned_period", F8, (), "s", "tuned_s", low=1e-9),
        Field("dahl_uncertainty", F8, J, low=0, high=1),
        Field("anchor", F8, J, "rad"),
        Field("gathered", F8, J, "effort · s"),
        Field("gathered_time", F8, (), "s", "gathered_s", low=0),
    ),
)

RESIDUAL = Section(
    "residual",
    1,
    "The residual generator and its filter.",
    (
        Field("filter", F8, (5, "joints"), "effort", "filter.state"),
        Field("tuned_period", F8, (), "s", "filter.tuned_s", low=1e-9),
        Field("contact_score", F8, attribute="filter.contact_score", low=0),
        Field("collision_score", F8, attribute="filter.collision_score", low=0),
        Field("recent_score", F8, attribute="filter.recent_score", low=0),
        Field("predicted", F8, J, "effort"),
        Field("load_stages", F8, (3, "joints"), "effort", low=0),
        Field("noise", F8, (2, "joints"), "effort", low=0),
        Field("uncertainty", F8, (2, "joints"), "effort", low=0),
        Field("scale", F8, (2, "joints"), "effort", low=1e-300),
        Field("uncertain", BOOL),
        Field("handover_std", F8, J, "effort", "handover.std"),
        Field("handover_step", F8, J, "effort", "handover.step"),
        Field("handover_time", F8, (), "s", "handover.since_s", low=0),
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
        Field("harmonics", I1, ("terms", "joints"), optional=True),
        Field("candidates", F4, ("parts", "samples"), optional=True),
    ),
    _refit_problem,
)
