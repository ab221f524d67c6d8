"""The sections for what is known of the arm's free motion."""

from math import pi

from ..explain import false_alarms
from ..model.buffer import ROWS
from ..model.learned.dynamics import FOLDS
from ..model.learned.regression import MOST_OPTIMISM
from ..model.learned.regressor import SLOTS
from ..model.noise import MOST_STICTION, TERMS
from ..model.nuisance import LEAST_SHARES, MOST_SHARES
from ..model.payload import MOST_FORMER
from ..model.training_set import CAPACITY
from ..signals.lag import LONGEST_S
from .fields import BOOL, F4, F8, I1, I8, TEXT, Field, Section

J = ("joints",)

STREAM = Section(
    "stream",
    1,
    "The estimator's own clock, which dates every stored sample.",
    (Field("clock", F8, (), "s", low=0),),
)

ARM = Section(
    "arm",
    1,
    "The angle unit, and the payloads. The Nth name belongs to `models/N`.",
    (
        Field("angle_factor", F8, (), "rad per unit", "angle_unit.factor", low=pi / 180, high=1),
        Field("angle_unit_undecided", BOOL, attribute="angle_unit.undecided"),
        Field("payloads", TEXT, ("payloads",), attribute="bank.names"),
        Field("payload", TEXT, attribute="bank.name"),
    ),
    lambda v: "" if {"", v["payload"]} <= {*v["payloads"]} else "a payload has no model",
)

PAYLOAD = Section(
    "payload",
    1,
    "One payload's range of motion, warm-up and noise scale.",
    (
        Field("effort_size", F8, J, "effort", "data.effort_size", low=0),
        Field("lowest", F8, J, "rad", "data.lowest"),
        Field("highest", F8, J, "rad", "data.highest"),
        Field("fastest", F8, J, "rad/s", "data.fastest", low=0),
        Field("period", F8, (), "s", "data.period_s", low=1e-9),
        Field("has_prior", BOOL, attribute="data.has_prior"),
        Field("replaces", BOOL, attribute="data.replaces", optional=True),
        Field("warm_up_needed", F8, (), "s", "data.warm_up.needed_s", optional=True),
        Field("warm_up_share", F8, attribute="data.warm_up.share", low=0, high=1),
        Field("warm_up_done", BOOL, attribute="data.warm_up.done"),
        Field("motion_seen", F8, (), "s", "data.warm_up.motion_s", low=0),
        Field("rest_pose", F8, J, "rad", "data.warm_up.rest_pose", optional=True),
        Field("rest_pose_provisional", BOOL, attribute="data.warm_up.provisional"),
        Field("needs_motion", BOOL, attribute="data.warm_up.needs_motion"),
        Field("noise", F8, (2, TERMS, "joints"), "effort", "data.noise.weights", low=0),
        Field("noise_fitted", F8, (2, TERMS, "joints"), "effort", "data.noise.fitted", low=0),
        Field("noise_prior", F8, (2, TERMS, "joints"), "effort", "data.noise.prior", low=0),
        Field("noise_reference", F8, (2, TERMS, "joints"), "effort", "data.noise.reference", low=0),
        Field(
            "noise_ceiling", F8, (TERMS, "joints"), "effort", "data.noise.ceiling", 0, optional=True
        ),
        Field("noise_typical", F8, J, "effort", "data.noise.typical", low=0),
        Field("noise_typical_high", F8, J, "effort", "data.noise.typical_high", 0, optional=True),
        Field("noise_least_share", F8, (), "", "data.noise.least_share", 0, 1, optional=True),
        Field("noise_tail", F8, attribute="data.noise.tail", low=0.1),
        Field("noise_bounded", BOOL, attribute="data.bounded"),
        Field("rest_band", F8, J, "effort", "data.noise.rest_band", low=0),
        Field("stiction", F8, J, "share", "data.noise.stiction", 1, MOST_STICTION, optional=True),
        Field("slid", BOOL, J, attribute="data.noise.slid"),
        Field("reversed", BOOL, J, attribute="data.noise.reversed", optional=True),
        Field("sensor_noise", F8, J, "effort", "data.noise.sensor", low=0),
        Field("reference_band", F8, J, "effort", "data.noise.reference_band", low=0),
        Field("spread", F8, J, "effort", "data.spread", low=0),
        Field("arm_size", F8, J, "effort", "data.arm_size", low=0),
        Field("usual_noise", F8, J, "effort", "data.usual_noise", low=0, optional=True),
        Field("owed_steps", F8, low=0),
    ),
)

BUFFER = Section(
    "buffer",
    1,
    "A replay buffer of filtered samples.",
    (
        Field("capacity", I8, low="least_capacity", high="most_capacity"),
        Field("size", I8, low=0, high="capacity"),
        Field("added", I8, low="size"),
        Field("tables", F4, (ROWS, "joints", "size"), "by row"),
        Field("squared_z", F4, ("joints", "size"), low=0),
        Field("sample_weights", F8, ("size",), low=0, high=1),
        Field("labelled_free", F8, ("size",), low=0, high=1),
        Field("clocks", F8, ("size",), "s"),
        Field("twins", I8, ("size",), low=-1, below="size", optional=True),
    ),
)
BUFFER_SIZES = {"least_capacity": 100, "most_capacity": CAPACITY}

LEARNED_DYNAMICS = Section(
    "learned_dynamics",
    1,
    "Each joint's terms `a·b·cos(k·q + φ)` with their weights. A factor is `row · joints + joint`.",
    (
        Field("factors", I8, (2, "joints", SLOTS), "", "regressor.factors", low=0, below="signals"),
        Field("harmonics", I1, ("joints", SLOTS, "joints"), "", "regressor.harmonics", -2, 2),
        Field("used", BOOL, ("joints", SLOTS), "", "regressor.used"),
        Field("weights", F8, ("joints", 2, SLOTS), "effort", "regressor.weights"),
        Field("covariance", F8, ("joints", 2 * SLOTS, 2 * SLOTS), "effort²"),
        Field("prior_mean", F8, ("joints", 2, SLOTS), "effort", optional=True),
        Field("optimism", F8, ("joints", FOLDS), low=1, high=MOST_OPTIMISM, optional=True),
        Field("steps", I8, low=0),
    ),
    lambda v: "" if v["used"][:, 0].all() else "a joint has no constant term",
)

BACKGROUND = Section(
    "trial",
    1,
    "The trial of the model that is learned after a drift alarm.",
    (
        Field("learned_until", F8, (), "s"),
        Field("trial_time", F8, (), "s", "trial_s", low=0),
        Field("errors", F8, (2,)),
        Field("miss", F8, J, "noise units", low=0, optional=True),
    ),
)

DRIFT = Section(
    "drift",
    1,
    "The evidence of a lasting change in the dynamics, and how long it has been relearned.",
    (
        Field("raised", BOOL, attribute="drift.raised"),
        Field("smoothed_z", F8, J, attribute="drift.smoothed_z"),
        Field("mean_size", F8, J, attribute="drift.mean_size", low=0),
        Field("shares", F8, (2,), attribute="drift.shares", low=0, high=1),
        Field("power", F8, (2, "joints_and_sum"), "rad/s", "drift.power"),
        Field("lasting_time", F8, (), "s", "drift.lasting_s", low=0),
        Field("lowest", F8, J, "rad", "drift.lowest"),
        Field("highest", F8, J, "rad", "drift.highest"),
        Field("adapting_time", F8, (), "s", "adapting_s", low=0),
        Field("motion_time", F8, (), "s", "motion_s", low=0),
        Field("fitting_time", F8, (), "s", "fitting_s", low=0, optional=True),
        Field("failed", BOOL),
        Field("former_evidence", F8, (MOST_FORMER,), "s", "recall.evidence_s", 0, optional=True),
    ),
)

NUISANCE = Section(
    "nuisance",
    1,
    "How much more dry friction, viscous friction and gain each joint has than was learned, and "
    "its sensor's offset.",
    (
        Field("shares", F8, (3, "joints"), "share", "", LEAST_SHARES.min(), MOST_SHARES.max()),
        Field("covariance", F8, (3, 3, "joints")),
        Field("offset", F8, J, "effort"),
    ),
)

WEAR = Section(
    "wear",
    1,
    "How large that correction has lately been, and whether it has raised its drift alarm.",
    (Field("squared_z", F8, J, low=0), Field("raised", BOOL)),
)

LAG = Section(
    "lag",
    1,
    "By how much the driver reports the motion later than the efforts.",
    (
        Field("lag", F8, (), "s", "seconds", -LONGEST_S, LONGEST_S),
        Field("variance", F8, (), "s²", low=1e-300),
        Field("squared_rate", F8, (), "1/s²", low=0),
        Field("seen_time", F8, (), "s", "seen_s", low=0),
        Field("delay", F8, (), "s", "delay_s", -LONGEST_S, LONGEST_S),
    ),
)

PAUSES = Section(
    "pauses",
    1,
    "The longest that each effort, and all together, stayed the same while the model was learned.",
    (Field("longest", F8, ("joints_and_sum",), "s", "longest_s", low=0),),
)

LOAD = Section(
    "load",
    1,
    "The load that keeps an alarm on, until there is evidence that it has gone.",
    (
        Field("remembers", BOOL),
        Field("driven", BOOL),
        Field("backing", BOOL, optional=True),
        Field("vanishing", BOOL, optional=True),
        Field("load", F8, J, "effort"),
        Field("unit", F8, J, "effort", low=1e-300),
        Field("score", F8, (), "noise units", low=0),
        Field("position", F8, J, "rad"),
        Field("held", F8, J, "effort"),
        Field("seen_time", F8, (), "s", "seen_s", low=0),
        Field("settled_time", F8, (), "s", "settled_s", low=0),
        Field("gone_time", F8, (), "s", "gone_s", low=0),
    ),
)

GRIPS = Section(
    "grips",
    1,
    "Whether payloads have been named after their weight.",
    (Field("names_come_late", BOOL),),
)

ALARMS = Section(
    "alarms",
    1,
    "Samples of alarms: their place in the cycle, and the residual's bands.",
    (
        Field("size", I8, low=0, high=false_alarms.CAPACITY),
        Field("added", I8, low="size"),
        Field("places", F4, ("size", "place"), "rad"),
        Field("bands", F4, ("size", 3, "joints"), "effort"),
        Field("clocks", F8, ("size",), "s"),
    ),
)

NOVELTY = Section(
    "novelty",
    1,
    "How long the motion has been unfamiliar.",
    (
        Field("rehearsals", I8, low=0),
        Field("unfamiliar_time", F8, (), "s", "unfamiliar_s", low=0),
        Field("alarmed", BOOL),
    ),
)
