"""The sections of the rigid-body model. The samples that it is fitted to are the payloads'."""

from collections.abc import Collection, Iterator, Mapping
from dataclasses import replace
from itertools import product
from typing import Any

from ..errors import InputError
from ..model.payload import PayloadModel
from ..model.rigid.audit import FINDINGS
from ..model.rigid.description import outline
from ..model.rigid.grips import ROWS
from ..model.rigid.stage import UrdfStage, refit_learned
from ..model.rigid.terms import OWN
from ..parameters import Parameters
from .fields import BOOL, F8, I8, TEXT, Field, Section

J = ("joints",)
_WEIGHTS = ("joints", "terms")
_SQUARE = ("joints", "terms", "terms")


def _fault_of(text: str) -> str:
    try:
        outline(text)
    except InputError as error:
        return str(error)
    return ""


URDF = Section(
    "urdf",
    2,
    "The robot's description, without what is not used.",
    (Field("text", TEXT),),
    lambda values: _fault_of(values["text"]),
)

REFERENCE = Section(
    "rigid_reference",
    1,
    "The gains, and the rigid-body fit that is the prior of the other payloads'. The terms are "
    "ten inertial parameters a body, ten for a kilogram of the part, and ten of the joint's own.",
    (
        Field("samples", I8, low=0),
        Field("weights", F8, _WEIGHTS, "effort"),
        Field("covariance", F8, _SQUARE, "effort²"),
        Field("load", F8, (), "kg", "kg"),
        Field("scale", F8, J, "effort per N·m"),
        Field("scale_std", F8, J, "effort per N·m", low=0),
        Field("calibrated_scale", F8, J, "effort per N·m"),
        Field("calibrated_std", F8, J, "effort per N·m", low=0),
        Field("given_gains", F8, J, "N·m per effort"),
        Field("departure", F8, low=0),
        Field("rejected", BOOL),
        Field("grips", F8, (ROWS, "grips"), "s, kg, kg, kg, kg·m", "grips.rows"),
    ),
)

AUDIT = Section(
    "rigid_audit",
    2,
    "The evidence that the efforts lack gravity, are coupled or sprung, or contradict given gains.",
    (
        Field("findings", F8, (FINDINGS, "joints"), attribute="audit.findings"),
        Field("weightless", BOOL, attribute="audit.weightless"),
        Field("free_scale", F8, J, "effort per N·m"),
        Field("free_std", F8, J, "effort per N·m", low=0),
        Field("contradicted", BOOL, J),
        Field("sprung", BOOL, J),
        Field("spring_joints", BOOL, J),
    ),
)

COMPENSATION = Section(
    "compensation",
    1,
    "The tool whose weight the driver takes out of the efforts.",
    (Field("tool", F8, (4,), "kg, kg·m"), Field("applies", BOOL, J)),
)

RIGID_DYNAMICS = Section(
    "rigid_dynamics",
    1,
    "One payload's rigid-body fit, and the joints that it predicts.",
    (
        Field("weights", F8, _WEIGHTS, "effort", "fit.weights"),
        Field("covariance", F8, _SQUARE, "effort²", "fit.covariance"),
        Field("load", F8, (), "kg", "fit.kg"),
        Field("rounds", I8, attribute="fit.rounds", low=0),
        Field("leads", BOOL, attribute="fit.leads"),
        Field("fits", BOOL, J),
        Field("predicts", BOOL, J, attribute="rigid"),
        Field("errors", F8, (2, "joints"), "effort", low=0),
    ),
)

RIGID_REFIT = Section(
    "rigid_refit",
    2,
    "A rigid-body fit's round so far, and whether it has ended the warm-up.",
    (
        Field("vouches", BOOL),
        Field("learned_steps", I8, attribute="steps", low=0),
        Field("noise_joint", I8, low=-1, below="joints"),
        Field("step", I8, attribute="fit.step", low=0),
        Field("samples", I8, attribute="fit.samples", low=0),
        Field("inertias", F8, ("inertial",), "SI", "fit.inertias"),
        Field("inertia_covariance", F8, ("inertial",) * 2, "SI", "fit.inertia_covariance"),
        Field("own_std", F8, ("joints", OWN), "effort", "fit.own_std", low=0),
        Field("information", F8, _SQUARE, attribute="fit.information"),
        Field("pull", F8, _WEIGHTS, attribute="fit.pull"),
        Field("by_sample", F8, ("sample_rows", "samples"), attribute="fit.by_sample"),
    ),
)

WEIGHING = Section(
    "weighing",
    3,
    "The part that the tool holds, and whether its weight may change.",
    (
        Field("information", F8, (4, 4), attribute="weigher.information"),
        Field("pull", F8, (4,), attribute="weigher.pull"),
        Field("untouched", F8, (4, 5), attribute="weigher.untouched", optional=True),
        Field("bounds", F8, (2, 4), "kg, kg·m", "weigher.bounds"),
        Field("held", F8, (4,), "kg, kg·m", "weigher.held"),
        Field("measured", F8, (), "kg", "weigher.measured_kg"),
        Field("age", F8, (), "s", "weigher.age_s", low=0),
        Field("std", F8, (), "kg", "weigher.std", low=1e-30),
        Field("before", F8, (2,), "kg", "weigher.before"),
        Field("hidden", BOOL, attribute="weigher.hidden"),
        Field("open", BOOL, attribute="standstill.open"),
        Field("anchor", F8, (3,), "m", "standstill.anchor"),
        Field("still_time", F8, (), "s", "standstill.still_s", low=0),
        Field("blocked_at", F8, (3,), "m", "standstill.blocked_at", optional=True),
        Field("unweighed_time", F8, (), "s", "standstill.unweighed_s", low=0),
        Field("alarmed", BOOL, attribute="loaded"),
    ),
)


_FITTED = {
    "urdf/reference": REFERENCE,
    "urdf/audit": AUDIT,
    "/rigid": RIGID_DYNAMICS,
    "/compensation": COMPENSATION,
}


def urdf_parts(
    stage: UrdfStage,
    models: Mapping[str, PayloadModel],
    parameters: Parameters,
    stored: Collection[str],
    sizes: dict[str, int],
) -> Iterator[tuple[str, Section, Any]]:
    """Each section's name and owner. `models` are by section name; `sizes` gains the arm's."""
    if not (stage.description or "urdf" in stored):
        return
    yield "urdf", URDF, stage
    stage.build(parameters)
    if stage.observer is None:
        # Pinocchio is missing here. The fits can be made again from the samples.
        for name, (ending, kind) in product(stored, _FITTED.items()):
            if name.endswith(ending):
                yield name, replace(kind, fields=()), None
        for name, model in models.items():
            if f"{name}/rigid" in stored:
                refit_learned(model)
        return
    regressor = stage.observer.reference.regressor
    sizes.update(terms=regressor.width, inertial=regressor.inertial)
    sizes["sample_rows"] = 2 * regressor.joints + 2
    yield "urdf/reference", REFERENCE, stage.observer.reference
    yield "urdf/audit", AUDIT, stage.observer.reference
    yield "resume/weighing", WEIGHING, stage.observer
    for name, model in models.items():
        if stage.serves(model) or f"{name}/rigid" in stored:
            yield f"{name}/rigid", RIGID_DYNAMICS, stage.adopt(model)
            yield f"{name}/compensation", COMPENSATION, stage.adopt(model).fit.compensation
            yield f"resume/{name}/rigid_refit", RIGID_REFIT, model.dynamics
