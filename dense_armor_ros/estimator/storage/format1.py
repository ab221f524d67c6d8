"""Format 1, a tree of class and attribute names, as the sections of format 2.

This is a pure function of the stored data. It imports no stage, and its tables never follow a
rename in the code: on the left is a field of format 2, on the right the attribute of format 1.
"""

from collections.abc import Mapping
from typing import Any

import numpy as np

from ..labels import canonical
from .fields import Malformed

_REFERENCE_THRESHOLDS = 8.5, 25.0
_MOTION_ROWS = 15
_DEEPEST = 40

_ARM = "angle_factor=angles.factor angle_unit_undecided=angles.open payload=payloads.name"
_PAYLOAD = """effort_size lowest highest fastest period=sample_s owed_steps=owed_chores
    warm_up_needed=warm_up.needed_s warm_up_share=warm_up.share warm_up_done=warm_up.done
    motion_seen=warm_up.motion_s rest_pose=warm_up.rest_pose"""
_NOISE = {"noise": "weights", "noise_fitted": "_fitted", "noise_prior": "inherited"}
_DYNAMICS = """factors=terms.factors harmonics=terms.multiples used=terms.used
    weights=terms.weights covariance prior_mean=inherited steps=chores"""
_TRIAL = "learned_until=_learned_until trial_time=_trial_s errors=_errors"
_DRIFT = """raised smoothed_z=_slow mean_size=_blame lowest=_lowest highest=_highest"""
_NOVELTY = "rehearsals=_rehearsals unfamiliar_time=_unfamiliar_s alarmed=_alarmed"
_CODEBOOK = """features=n_features prototypes edge_ages threshold errors=_errors
    errors_seen=_errors_seen steps=_steps"""
_MOTION = """still=signals.still_s since_tick=_since_tick_s
    period=signals.sample_s tuned_period=signals._tuned_s
    anchor=signals._anchor gathered=signals._gathered gathered_time=signals._gathered_s"""
_GATE = """tables=_tables clocks=_clocks weights=_worths labelled_free=_vouched taken=_taken
    judged=_judged taken_at=_last touched_at=_touched"""
_MONITORS = """payload_problem=payloads.problem mismatch=mismatch.cause
    mismatch_evidence=mismatch._against_s novelty=familiarity.novelty
    prototype=familiarity.prototype steps_allowed=_chores_allowed quiet_at=_quiet_at"""
_TEACHING = """turn=examples._turn random=examples._random owed_steps=owed_lessons
    touches=_touches misses=_misses run_label=_label run_start=_began run_end=_latest
    run_missed=_unnoticed kept_at=_kept"""
_WRAPPER = """features=n_features losses=_losses:float64 hits=_hits:bool
    background_hits=_background_hits:bool background_age=_background_age
    latest_errors=_rise._latest:bool earlier_errors=_rise._leaving:bool error_spans=_rise._spans
    error_mean=_rise._mean error_variance=_rise._variance upper_sum=detector.upper_sum
    lower_sum=detector.lower_sum reference_losses=detector._recent
    fixed_reference=detector._frozen:float64"""
_LEARNERS = {
    "OnlineSoftmaxRegression": ("softmax", "weights squared_gradients=_squared_gradients"),
    "OnlineGaussianNB": (
        "naive_bayes",
        "counts=counts:float64 means squared_deviations variances=_spreads",
    ),
    "MetricKNNClassifier": (
        "knn",
        "window=_window window_classes=_codes seen=_seen targets=targets:float64 random=_random",
    ),
    "LVQClassifier": ("lvq", "prototypes omegas=_omegas"),
    "OASIS": ("oasis", "matrix=W"),
    "LEGO": ("lego", "matrix=A"),
    "POLA": ("pola", "matrix=A threshold=b"),
}


def migrate(tree: Any, arrays: Mapping[str, Any]) -> dict[str, Any]:
    """The snapshot that a format 1 file stands for. Raises `Malformed` if it is incomplete."""
    parameters = _at(tree, "parameters", dict)
    knowledge = _plain(_at(tree, "knowledge", dict), arrays, _DEEPEST)
    sections = _Sections(_at(knowledge, "classes", list))
    sections.add("stream", "stream", knowledge, "clock")
    fields = "last_time last_step=_last_step_s alarmed=decision.alarmed"
    sections.add("resume/decision", "decision", knowledge, fields)
    sections.add_detector(knowledge)
    if _at(knowledge, "features") is not None:
        sections.add_free_motion(knowledge["features"])
    return {
        "parameters": parameters,
        "joints": _at(knowledge, "joints", list),
        "classes": sections.labels(knowledge["classes"]),
        "sections": sections.found,
        "refit": True,
    }


class _Sections:
    def __init__(self, classes: list[Any]) -> None:
        self.found: dict[str, Any] = {}
        self._classes = classes

    def labels(self, names: Any) -> list[Any]:
        return [_respelled(name, self._classes) for name in names]

    def add(self, name: str, kind: str, node: Any, fields: str, /, **more: Any) -> None:
        values = {}
        for entry in fields.split():
            field, _, source = entry.partition("=")
            path, _, dtype = (source or field).partition(":")
            value = _at(node, path)
            values[field] = _numbers(value, dtype) if dtype and value is not None else value
        kept = {field: value for field, value in (values | more).items() if value is not None}
        self.found[name] = {"kind": kind, "version": 1, "values": kept}

    def add_detector(self, knowledge: Any) -> None:
        markov, teacher = _at(knowledge, "decision.markov"), _at(knowledge, "teacher", dict)
        classes = self.labels(_at(markov, "_classes", list))
        self.add("markov", "markov", markov, "transitions=_counts belief=_belief", classes=classes)
        fields = "temperature curvature=_curvature"
        self.add("calibration", "calibration", _at(teacher, "calibrator"), fields)
        if "examples" in teacher:
            shelves = _at(teacher, "examples.shelves", dict)
            self.add(
                "teaching",
                "teaching",
                teacher,
                _TEACHING,
                reference_thresholds=np.array(_REFERENCE_THRESHOLDS),
                example_classes=self.labels(shelves),
            )
            for number, shelf in enumerate(shelves.values()):
                self.add(f"examples/{number}", "examples", shelf, "rows seen untaught")
        learner = _at(teacher, "classifier")
        if _at(learner, "class") != "DriftAdaptiveClassifier":
            self._add_learner("classifier", learner)
            return
        if _at(learner, "n_features", int):
            classes = self.labels(_at(learner, "_class_index", dict))
            self.add("classifier/wrapper", "wrapper", learner, _WRAPPER, classes=classes)
        self._add_learner("classifier", _at(learner, "model"))
        self._add_learner("classifier/background", _at(learner, "background"))

    def add_free_motion(self, features: Any) -> None:
        models = _at(features, "payloads.models", dict)
        names = [_respelled(name, models) for name in models]
        payload = _respelled(_at(features, "payloads.name"), models)
        self.add("arm", "arm", features, _ARM, payloads=names, payload=payload)
        for number, model in enumerate(models.values()):
            self._add_model(f"models/{number}", model)
        change = _at(features, "change")
        shares = _numbers([_at(change, "_share"), 0.0], "float64")
        power = _numbers([_at(change, "_work"), _at(change, "_gross_work")], "float64")
        power /= _array(features, "scale", 2)[:1].mean() or 1.0  # From effort to noise units.
        power = np.outer(power, np.ones(len(_array(change, "_slow", 1)) + 1))
        fresh = {"adapting_time": 0.0, "motion_time": 0.0, "lasting_time": 0.0, "failed": False}
        in_force = f"models/{names.index(payload) if payload in names else 0}"
        self.add(f"{in_force}/drift", "drift", change, _DRIFT, shares=shares, power=power, **fresh)
        if (candidate := _at(features, "candidate")) is not None:
            self.add(f"{in_force}/trial", "trial", candidate, _TRIAL)
            self._add_model(f"{in_force}/trial/model", _at(candidate, "model"))
        familiarity = _at(features, "familiarity")
        if _at(familiarity, "gas.n_features", int):
            threshold = _at(familiarity, "gas.threshold", float)
            known = threshold if threshold < np.inf else None
            self.add("codebook", "neural_gas", familiarity["gas"], _CODEBOOK, threshold=known)
        self._add_buffer("codebook/buffer", _at(familiarity, "memory"))
        self.add("codebook/novelty", "novelty", familiarity, _NOVELTY)
        zeros = np.zeros_like(_array(features, "_predicted", 1))
        # The residual's filters start afresh, and an age of zero lets them settle.
        settling = {"age": 0.0, "steady_acceleration": zeros}
        stages = _array(features, "signals._stages", 3)[:, :_MOTION_ROWS]
        self.add("resume/motion", "motion", features, _MOTION, stages=stages, **settling)
        self.add("resume/gate", "gate", _at(features, "admission"), _GATE)
        ready = _at(features, "status", str) != "warming_up"
        self.add("resume/monitors", "monitors", features, _MONITORS, ready=ready)

    def _add_model(self, name: str, model: Any) -> None:
        # What format 1 lacks comes with the refit.
        zeros = np.zeros_like(_array(model, "effort_size", 1))
        noise = {
            field: np.pad(_array(model, f"noise.{old}", 3), ((0, 0), (0, 1), (0, 0)))
            for field, old in _NOISE.items()
        }
        self.add(
            name,
            "payload",
            model,
            _PAYLOAD,
            has_prior=_at(model, "inherited") is not None,
            **noise,
            noise_reference=np.zeros_like(noise["noise"]),
            noise_tail=1.0,
            slid=zeros.astype(bool),
            arm_size=_at(model, "effort_size"),
            **dict.fromkeys(("noise_typical", "rest_band", "reference_band", "spread"), zeros),
            **dict.fromkeys(("noise_bounded", "rest_pose_provisional", "needs_motion"), False),
            sensor_noise=zeros,
        )
        self._add_buffer(f"{name}/buffer", _at(model, "memory"))
        self.add(f"{name}/dynamics", "learned_dynamics", model, _DYNAMICS)

    def _add_buffer(self, name: str, memory: Any) -> None:
        size, facts = _at(memory, "size", int), _array(memory, "_facts", 2)
        by_sample = zip(
            ("sample_weights", "labelled_free", "clocks"), facts[:, :size], strict=False
        )
        self.add(
            name,
            "buffer",
            memory,
            "capacity size added",
            tables=_array(memory, "_tables", 3)[:, :, :size],
            squared_z=_array(memory, "_misfit", 2)[:, :size],
            **dict(by_sample),
        )

    def _add_learner(self, name: str, learner: Any) -> None:
        if learner is None or not _at(learner, "n_features", int):
            return
        if _at(learner, "class", str) not in _LEARNERS:
            raise Malformed(f"{name} is a {learner['class']}")
        kind, fields = _LEARNERS[learner["class"]]
        more: dict[str, Any] = {}
        if "_class_index" in learner:
            more["classes"] = self.labels(_at(learner, "_class_index", dict))
        if kind == "lvq":
            members = [_numbers(rows, "int64").ravel() for rows in _at(learner, "_members", list)]
            owners = sorted((row, code) for code, rows in enumerate(members) for row in rows)
            more["prototype_classes"] = np.array([code for _, code in owners], np.int64)
        self.add(name, kind, learner, f"features=n_features {fields}", **more)
        self._add_learner(f"{name}/metric", learner.get("metric_learner"))


def _plain(node: Any, arrays: Mapping[str, Any], depth: int) -> Any:
    """The tree with objects as dicts of their attributes and `class`, and containers undone."""
    if depth == 0:
        raise Malformed("its tree is too deep")
    if isinstance(node, list):
        return [_plain(item, arrays, depth - 1) for item in node]
    if not isinstance(node, dict):
        return node
    if "array" in node:
        return _at(arrays, _at(node, "array", str), np.ndarray)
    if "class" in node:
        attributes = _at(node, "attributes", dict).items()
        plain = {name: _plain(value, arrays, depth - 1) for name, value in attributes}
        return plain | {"class": _at(node, "class", str)}
    if "generator" in node:
        state, step = (_at(node, f"generator.state.{key}", int) for key in ("state", "inc"))
        half = (_at(node, f"generator.{key}", int) for key in ("has_uint32", "uinteger"))
        return _numbers([*divmod(state, 2**64), *divmod(step, 2**64), *half], "uint64")
    if "dict" not in node:
        return _plain(_at(node, "tuple", list), arrays, depth - 1)
    pairs = _plain(_at(node, "dict", list), arrays, depth - 1)
    if not all(type(pair) is list and len(pair) == 2 and type(pair[0]) is str for pair in pairs):
        raise Malformed("a mapping has entries without a name")
    return dict(pairs)


def _at(node: Any, path: str, kind: type = object) -> Any:
    for key in path.split("."):
        if not isinstance(node, Mapping) or key not in node:
            raise Malformed(f"{path} is missing")
        node = node[key]
    if not isinstance(node, kind):
        raise Malformed(f"{path} is not of type {kind.__name__}")
    return node


def _array(node: Any, path: str, dimensions: int) -> np.ndarray:
    array: np.ndarray = _at(node, path, np.ndarray)
    if array.ndim != dimensions:
        raise Malformed(f"{path} has the shape {array.shape}")
    return array


def _numbers(value: Any, dtype: str) -> np.ndarray:
    try:
        return np.array(value, dtype)
    except (TypeError, ValueError, OverflowError) as error:
        raise Malformed(f"a list does not hold numbers: {error}") from error


def _respelled(name: Any, among: Any) -> Any:
    """The canonical spelling, unless format 1 learned that one separately."""
    if not isinstance(name, str):
        raise Malformed(f"the name {name!r} is not text")
    spelled = canonical(name)
    twins = [other for other in among if isinstance(other, str) and canonical(other) == spelled]
    return spelled if spelled not in twins and twins[:1] == [name] else name
