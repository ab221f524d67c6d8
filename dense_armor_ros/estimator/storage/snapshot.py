"""A pipeline as named sections of plain data, and back."""

import copy
from collections.abc import Collection, Iterator, Mapping
from typing import Any, NamedTuple

from ...learners import DriftAdaptiveClassifier
from ..alarm.latch import Latch
from ..classifiers import type_of
from ..errors import InputError
from ..explain.evidence import SUMMARY
from ..features import ResidualFeatures
from ..intake import MAX_JOINTS
from ..labels import MAX_CLASSES
from ..learning.background import BackgroundModel
from ..model.bank import MAX_PAYLOADS
from ..model.learned.dynamics import LearnedDynamics
from ..model.payload import MOST_FORMER, PayloadModel
from ..model.rigid.dynamics import learned_part
from ..parameters import resolve_parameters
from ..pipeline import Pipeline
from ..signals.motion import MOTION_ROWS
from ..teaching.contact_classifier import ContactClassifier
from . import event_sections as events
from . import learner_sections as learners
from . import model_sections as models
from . import resume_sections as resume
from . import urdf_sections as urdf
from .fields import TEXT, Field, Malformed, Section
from .upgrade import upgraded

Snapshot = dict[str, Any]
"""`parameters`, `joints`, `classes` and `sections`. A section has `kind`, `version`, `values`.

With `refit`, the noise was fitted by an earlier method, and is fitted anew when it is restored.
"""

_RESUME = "resume/"
_LONGEST_LISTS = {"payloads": MAX_PAYLOADS + 1, "example_classes": MAX_CLASSES}


class _Part(NamedTuple):
    name: str
    section: Section
    owner: Any
    required: bool = False
    empty: bool = False
    """It has nothing to save yet."""


def take_snapshot(pipeline: Pipeline) -> Snapshot:
    """A copy of the parameters and of all that was learned."""
    sections = {
        name: {"kind": section.kind, "version": section.version, "values": section.read(owner)}
        for name, section, owner, _, empty in _parts(pipeline, (), {})
        if not empty
    }
    return {
        # The description itself is stored, so that the model works without its file.
        "parameters": {**pipeline.parameters, "urdf.path": ""},
        "joints": list(pipeline.joints),
        "classes": list(pipeline.teaching.classes),
        "sections": sections,
    }


def restore_snapshot(snapshot: Snapshot, latch: Latch) -> Pipeline:
    """Raises `Malformed` for content that is not as declared, and `InputError` if it is newer."""
    for name, most in (("joints", MAX_JOINTS), ("classes", MAX_CLASSES + 1)):
        Field(name, TEXT, (name,)).check(snapshot[name], {})
        if len(snapshot[name]) > most or "" in snapshot[name]:
            raise Malformed(f"it has too many {name}, or one without a name")
    parameters = resolve_parameters(snapshot["parameters"])
    pipeline = Pipeline(tuple(snapshot["joints"]), parameters, latch)
    for label in snapshot["classes"]:
        pipeline.teaching.add_class(label)
    sizes = _sizes(pipeline)
    sections = upgraded(snapshot["sections"], sizes)
    unread = dict(sections)
    whole = True
    # Each part is restored before the next is looked for, since it may say which others exist.
    for part in _parts(pipeline, sections, sizes):
        try:
            whole &= _restore(part, unread.pop(part.name, None), sizes)
        except Malformed as error:
            raise Malformed(f"{part.name}: {error}") from None
    if unknown := [name for name in unread if not name.startswith(_RESUME)]:
        raise InputError(f"this release does not know {unknown[0]!r}; upgrade dense_armor_ros")
    pipeline.teaching.classifier.review()
    if not whole:
        # The next sample then restarts the filters, which must all start together.
        pipeline.last_step_s = 0.0
    if snapshot.get("refit") and pipeline.arm:
        for model in _models(pipeline.arm).values():
            model.converge()
    return pipeline


def without_classifier(snapshot: Snapshot) -> Snapshot:
    """The same snapshot without what the labels have taught the classifier."""
    taught = ("classifier", "calibration", "teaching", "examples")
    sections = snapshot["sections"].items()
    return snapshot | {"sections": {k: v for k, v in sections if not k.startswith(taught)}}


def _restore(part: _Part, stored: Mapping[str, Any] | None, sizes: Mapping[str, int]) -> bool:
    """Returns false if the section had to be dropped."""
    section = part.section
    if stored is None:
        if part.required:
            raise Malformed("the section is missing")
        return True
    if (stored["kind"], stored["version"]) != (section.kind, section.version):
        if part.name.startswith(_RESUME):
            return False
        if stored["kind"] == section.kind and stored["version"] < section.version:
            raise Malformed(f"no release wrote its version {stored['version']}")
        raise InputError(
            f"{part.name} is version {stored['version']} of {stored['kind']!r}, and this release "
            f"reads version {section.version} of {section.kind!r}; upgrade dense_armor_ros"
        )
    values = stored["values"]
    section.check(values, sizes)
    if any(len(values.get(name, ())) > most for name, most in _LONGEST_LISTS.items()):
        raise Malformed("it lists more names than a model can have")
    section.write(part.owner, values)
    return True


def _sizes(pipeline: Pipeline) -> dict[str, int]:
    """The dimensions that the joints and the parameters fix."""
    joints, parameters = len(pipeline.joints), pipeline.parameters
    inputs = SUMMARY + 2 * joints if pipeline.arm else joints
    return {
        **models.BUFFER_SIZES,
        "joints": joints,
        "signals": MOTION_ROWS * joints,
        "inputs": inputs,
        "inputs_and_bias": inputs + 1,
        "joints_and_sum": joints + 1,
        "place": 2 * joints + 1,
        "embedding": 3 * joints,
        "window": parameters["knn.window_size"],
        "codebook": parameters["codebook.n_prototypes"],
        "errors": parameters["codebook.threshold_window"],
        "gate": len(pipeline.arm.learning.adaptation.gate.clocks) if pipeline.arm else 0,
    }


def _parts(pipeline: Pipeline, stored: Collection[str], sizes: dict[str, int]) -> Iterator[_Part]:
    """Every object that is saved. Those that only `stored` knows of are made on the way."""
    yield _Part("stream", models.STREAM, pipeline, required=True)
    yield _Part("resume/decision", resume.DECISION, pipeline)
    yield from _detector_parts(pipeline, stored)
    if pipeline.arm:
        yield from _arm_parts(pipeline.arm, stored, sizes)
        packed = events.packed(pipeline.teaching.examples, len(pipeline.joints))
        yield _Part("examples/events", events.EVENTS, packed, empty=not pipeline.teaching.examples)
        if "examples/events" in stored:
            pipeline.teaching.set_examples(events.unpacked(packed, pipeline.teaching.classes))


def _arm_parts(
    arm: ResidualFeatures, stored: Collection[str], sizes: dict[str, int]
) -> Iterator[_Part]:
    yield _Part("arm", models.ARM, arm, required=True)
    for number, (payload, model) in enumerate(arm.bank.models.items()):
        name, change = f"models/{number}", arm.learning.relearning.changes[payload]
        yield from _model_parts(name, model)
        yield _Part(f"{name}/drift", models.DRIFT, change)
        for place in range(MOST_FORMER):
            if f"{name}/former/{place}" in stored and place == len(model.former):
                model.former.append(arm.bank.cold_model())
            if place < len(model.former):
                yield from _model_parts(f"{name}/former/{place}", model.former[place])
        if f"{name}/trial" in stored:
            change.background = BackgroundModel(model, 0.0)
            change.background.model = arm.bank.cold_model()
        if change.background is not None:
            yield _Part(f"{name}/trial", models.BACKGROUND, change.background)
            yield from _model_parts(f"{name}/trial/model", change.background.model)
    novelty, generator, named = arm.novelty, arm.generator, _models(arm)
    yield _Part("nuisance", models.NUISANCE, generator.free_effort.nuisance)
    yield _Part("wear", models.WEAR, arm.learning.wear)
    yield _Part("lag", models.LAG, arm.lag)
    yield _Part("pauses", models.PAUSES, arm.monitors.frozen)
    yield _Part("load", models.LOAD, arm.load)
    yield _Part("grips", models.GRIPS, generator.causes.grips)
    yield _Part("false_alarms", models.ALARMS, generator.causes.false_alarms.known)
    for part in urdf.urdf_parts(arm.urdf, named, arm.parameters, stored, sizes):
        yield _Part(*part)
    yield _Part("codebook", learners.CODEBOOK, novelty.gas, empty=not novelty.gas.n_features)
    yield _Part("codebook/buffer", models.BUFFER, novelty.buffer)
    yield _Part("codebook/novelty", models.NOVELTY, novelty)
    yield _Part("resume/monitors", resume.MONITORS, arm)
    yield _Part("resume/motion", resume.MOTION, arm.motion_filter)
    yield _Part("resume/residual", resume.RESIDUAL, generator)
    yield _Part("resume/free_effort", resume.FREE_EFFORT, generator.free_effort)
    yield _Part("resume/causes", resume.CAUSES, generator.causes)
    yield _Part("resume/alarms", models.ALARMS, generator.causes.false_alarms.recent)
    yield _Part("resume/gate", resume.GATE, arm.learning.adaptation.gate)


def _models(arm: ResidualFeatures) -> dict[str, PayloadModel]:
    """Those in use, their former ones and those on trial, by the name of their section."""
    found = {}
    for number, (payload, model) in enumerate(arm.bank.models.items()):
        found[f"models/{number}"] = model
        found |= {f"models/{number}/former/{i}": one for i, one in enumerate(model.former)}
        if (trial := arm.learning.relearning.changes[payload].background) is not None:
            found[f"models/{number}/trial/model"] = trial.model
    return found


def _model_parts(name: str, model: PayloadModel) -> Iterator[_Part]:
    yield _Part(name, models.PAYLOAD, model, required=True)
    yield _Part(f"{name}/buffer", models.BUFFER, model.data.buffer, required=True)
    dynamics = learned_part(model.dynamics)
    if isinstance(dynamics, LearnedDynamics):
        yield _Part(f"{name}/dynamics", models.LEARNED_DYNAMICS, dynamics, required=True)
        state = dynamics.refit_state
        yield _Part(f"{_RESUME}{name}/refit", resume.REFIT, state, empty=state.columns is None)


def _detector_parts(pipeline: Pipeline, stored: Collection[str]) -> Iterator[_Part]:
    classifier, parameters = pipeline.teaching.classifier, pipeline.parameters
    yield _Part("markov", learners.MARKOV, pipeline.alarm.markov)
    yield _Part("calibration", learners.CALIBRATION, classifier.calibrator)
    if isinstance(classifier, ContactClassifier):
        yield _Part("teaching", learners.TEACHING, classifier)
        yield _Part("teaching/free_scores", learners.FREE_SCORES, classifier.free_scores)
        for number, reservoir in enumerate(classifier.examples.reservoirs.values()):
            yield _Part(f"examples/{number}", learners.EXAMPLES, reservoir, required=True)
    learner: Any = classifier.successor or classifier.learner
    inner = {"classifier": learner}
    if isinstance(learner, DriftAdaptiveClassifier):
        yield _Part("classifier/wrapper", learners.WRAPPER, learner, empty=not learner.n_features)
        if "classifier/background" in stored:
            learner.background = copy.deepcopy(learner.classifier)
        inner = {"classifier": learner.model, "classifier/background": learner.background}
    for name, one in inner.items():
        if one is not None:
            section = learners.CLASSIFIERS[type_of(parameters)]
            yield _Part(name, section, one, empty=not one.n_features)
        if (metric := getattr(one, "metric_learner", None)) is not None:
            section = learners.METRICS[parameters["knn.metric"]]
            yield _Part(f"{name}/metric", section, metric, empty=not metric.n_features)


def declared_sections() -> list[Section]:
    """Every kind of section, for the format's documentation."""
    found = [
        one for module in (models, urdf, learners, events, resume) for one in vars(module).values()
    ]
    found += [*learners.CLASSIFIERS.values(), *learners.METRICS.values()]
    return [one for one in found if isinstance(one, Section)]
