"""What every learner in the registry promises."""

import copy
import inspect
import json
import pickle

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from dense_armor_ros import learners
from dense_armor_ros.learners import (
    LEGO,
    OASIS,
    POLA,
    REGISTRY,
    Classifier,
    CodebookIndex,
    CUSUMDriftDetector,
    DriftAdaptiveClassifier,
    Learner,
    LVQClassifier,
    MarkovFilter,
    MetricKNNClassifier,
    MetricLearner,
    NeuralGas,
    OnlineGaussianNB,
    OnlinePlattScaling,
    OnlineSoftmaxRegression,
    OnlineTemperatureScaling,
    restore,
)

# A learner that is absent here is built with no arguments.
VARIANTS = {
    "OnlineGaussianNB": [OnlineGaussianNB(), OnlineGaussianNB(alpha=0.1, var_smoothing=0.01)],
    "OnlineSoftmaxRegression": [
        OnlineSoftmaxRegression(),
        OnlineSoftmaxRegression(l2=0.01, adaptive=False),
    ],
    "MetricKNNClassifier": [
        MetricKNNClassifier(metric, window_size=40) for metric in (None, OASIS(), LEGO(), POLA())
    ],
    "LVQClassifier": [
        LVQClassifier(2),
        LVQClassifier(2, "global", cooperation=1.0),
        LVQClassifier(2, "local"),
    ],
    "OnlinePlattScaling": [OnlinePlattScaling(OnlineSoftmaxRegression())],
    "CUSUMDriftDetector": [CUSUMDriftDetector(h=2), CUSUMDriftDetector(h=2, reference="fixed")],
    "DriftAdaptiveClassifier": [
        DriftAdaptiveClassifier(
            OnlineGaussianNB(), CUSUMDriftDetector(h=3), 5, 5, one_alarm_per_change=once
        )
        for once in (False, True)
    ],
    "NeuralGas": [NeuralGas(6, max_age=5, threshold_window=30)],
    "CodebookIndex": [CodebookIndex(NeuralGas(3, decay_steps=1).fit(np.eye(3)))],
}
EXAMPLES = {
    f"{name}-{number}": example
    for name, kind in REGISTRY.items()
    for number, example in enumerate(VARIANTS.get(name) or [kind()])
}


def each(kind, but=()):
    """A fixture that gives a fresh copy of every example of this kind."""
    names = [n for n, one in EXAMPLES.items() if isinstance(one, kind) and not isinstance(one, but)]
    return pytest.fixture(params=names)(lambda request: copy.deepcopy(EXAMPLES[request.param]))


learner = each(object)
reader = each(Learner, but=CodebookIndex)
bounded = each(object, but=CodebookIndex)
classifier = each(Classifier)
multiclass = each(Classifier, but=OnlinePlattScaling)
CLASSIFIERS = [name for name, example in EXAMPLES.items() if isinstance(example, Classifier)]


def stream(count, seed=0):
    """Two classes that trade places every 100 samples."""
    random = np.random.default_rng(seed)
    sides = random.integers(0, 2, count).tolist()
    return [
        (random.normal(2.0 * side, 0.5, 3), "ab"[(side + step // 100) % 2])
        for step, side in enumerate(sides)
    ]


def claim(x):
    share = 0.5 + 0.45 * float(np.tanh(x[0] - 1.0))
    return {"a": 1.0 - share, "b": share}


def origin(x):
    return dict.fromkeys("abc", 0.0) if isinstance(x, dict) else np.zeros(len(x))


def ask(model, x):
    """What the learner says of `x`, without learning."""
    match model:
        case Classifier():
            return model.predict_one(x), model.predict_proba_one(x)
        case MetricLearner():
            return model.distance(x, origin(x))
        case NeuralGas():
            return model.nearest(x), model.is_anomaly(x), model.edges, model.clusters().tolist()
        case CodebookIndex():
            return [found.tolist() for found in model.search(x, 3, 2)]
        case OnlineTemperatureScaling():
            return model.calibrate(claim(x))
        case MarkovFilter():
            return model.durations
        case CUSUMDriftDetector():
            return model.drift_detected, model.upper_sum
    raise AssertionError(f"teach this suite to use a {type(model).__name__}")


def teach(model, x, y):
    match model:
        case Classifier():
            model.learn_one(x, y)
        case LEGO():
            model.learn_pair(x, origin(x), 1.0 if y == "a" else 9.0)
        case MetricLearner():
            model.learn_triplet(x, *((x, origin(x)) if y == "a" else (origin(x), x)))
        case NeuralGas():
            model.learn_one(x)
        case CodebookIndex():
            model.add([x])
        case OnlineTemperatureScaling():
            model.learn(claim(x), y)
        case MarkovFilter():
            model.step(claim(x))
        case CUSUMDriftDetector():
            model.update(x[0])


def run(model, samples):
    answers = []
    for x, y in samples:
        answers.append(ask(model, x))
        teach(model, x, y)
    return answers


def as_text(state):
    """JSON takes nothing but plain data, so this also shows that no pickle is needed."""

    def numeric(array):
        assert array.dtype.kind in "biuf"
        return {"values": array.ravel().tolist(), "type": array.dtype.str, "shape": array.shape}

    return json.dumps(state, default=numeric)


def from_text(text):
    def array(node):
        if "shape" not in node:
            return node
        return np.array(node["values"], node["type"]).reshape(node["shape"])

    return json.loads(text, object_hook=array)


@pytest.mark.parametrize("name", REGISTRY)
def test_it_is_exported_and_documents_its_arguments_with_an_example(name):
    kind = getattr(learners, name)
    assert ">>>" in kind.__doc__
    assert [a for a in inspect.signature(kind).parameters if a not in kind.__doc__] == []


def test_its_arguments_are_attributes(learner):
    assert set(inspect.signature(type(learner)).parameters) <= set(vars(learner))


@pytest.mark.slow
@pytest.mark.parametrize("pause", [0, 1, 7, 115])
def test_it_continues_identically_once_saved_and_restored(learner, pause):
    samples = stream(260)
    run(learner, samples[:pause])
    twin = restore(from_text(as_text(learner.get_state())))
    answers = run(learner, samples[pause:])
    assert run(twin, samples[pause:]) == answers
    assert any(answer != answers[0] for answer in answers)
    assert as_text(twin.get_state()) == as_text(learner.get_state())


def test_a_state_shares_nothing_with_its_learner_or_with_one_restored_from_it(learner):
    run(learner, stream(30))
    state = learner.get_state()
    before = as_text(state)
    run(learner, stream(30, seed=1))
    run(restore(state), stream(30, seed=1))
    assert as_text(state) == before


@pytest.mark.parametrize("learned", [0, 50])
def test_asking_changes_nothing(learner, learned):
    run(learner, stream(learned))
    before = pickle.dumps(learner)
    ask(learner, np.array([0.3, 2.0, -1.0]))
    assert pickle.dumps(learner) == before


def test_it_neither_changes_nor_keeps_the_callers_array(learner):
    twin, buffer = copy.deepcopy(learner), np.zeros(3)
    for x, y in stream(60):
        buffer[:] = x
        assert run(learner, [(buffer, y)]) == run(twin, [(x.copy(), y)])
        assert (buffer == x).all()


def test_its_memory_is_bounded(bounded):
    run(bounded, stream(300))
    early = len(pickle.dumps(bounded))
    run(bounded, stream(1500))
    assert len(pickle.dumps(bounded)) < early + 800


def test_a_dict_is_read_by_sorted_key_with_missing_keys_zero_and_new_ones_ignored(reader):
    twin, samples = copy.deepcopy(reader), stream(40)
    dicts = [({"c": x[2], "a": x[0], "b": x[1]}, y) for x, y in samples]
    for (x, _), (named, _) in zip(samples[5::3], dicts[5::3], strict=True):
        x[1] = 0.0
        named["aa"] = named.pop("b")
    assert run(reader, dicts) == run(twin, samples)


@pytest.mark.parametrize("learned", [0, 20])
@pytest.mark.parametrize("bad", [np.nan, np.inf, -np.inf, 1e254])
def test_a_non_finite_or_absurd_feature_is_refused_and_changes_nothing(reader, learned, bad):
    run(reader, stream(learned))
    before = as_text(reader.get_state())
    for x in (np.array([0.0, bad, 1.0]), {"a": 0.0, "b": bad, "c": 1.0}):
        with pytest.raises(ValueError, match="finite"):
            teach(reader, x, "new")
        with pytest.raises(ValueError, match="finite"):
            ask(reader, x)
    assert as_text(reader.get_state()) == before


@pytest.mark.parametrize("shape", [(1,), (4,), (3, 3), (0,)])
def test_a_sample_of_another_shape_is_refused(reader, shape):
    run(reader, stream(5))
    with pytest.raises(ValueError, match="3 features"):
        teach(reader, np.ones(shape), "a")


def test_a_classifier_says_nothing_before_any_label(classifier):
    assert ask(classifier, {"a": 1.0}) == (None, {})


def test_a_classifier_is_sure_of_its_only_class(classifier):
    classifier.learn_one([1, 2], "free")
    assert ask(classifier, [5, -3]) == ("free", {"free": 1.0})


def test_a_class_may_appear_late_and_be_any_hashable(multiclass):
    places = {("arm", 1): (4, 0, 0), 0: (0, 4, 0), frozenset("x"): (0, 0, 4)}
    random = np.random.default_rng(0)
    for known in (2, 3):
        for label in list(places)[:known] * 60:
            multiclass.learn_one(random.normal(places[label], 0.3), label)
    restored = restore(from_text(as_text(multiclass.get_state())))
    assert [restored.predict_one(place) for place in places.values()] == list(places)


@pytest.mark.parametrize(
    "model",
    [
        OnlineGaussianNB(),
        OnlineSoftmaxRegression(eta=0.0),
        MetricKNNClassifier(None, n_neighbors=1),
        MetricKNNClassifier(None, n_neighbors=2),
        LVQClassifier(),
    ],
)
@pytest.mark.parametrize("first, second", ["az", "za"])
def test_a_tie_goes_to_the_class_seen_first(model, first, second):
    model = copy.deepcopy(model)
    model.learn_one([1.0], first)
    model.learn_one([-1.0], second)
    assert model.predict_one([0.0]) == first


@pytest.mark.slow
@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("name", CLASSIFIERS)
@given(
    rows=arrays(float, (12, 2), elements=st.floats(-1e9, 1e9), fill=st.nothing()),
    labels=st.lists(st.booleans(), min_size=12, max_size=12),
)
def test_probabilities_sum_to_one(name, rows, labels):
    for _, probabilities in run(copy.deepcopy(EXAMPLES[name]), zip(rows, labels, strict=True))[1:]:
        assert sum(probabilities.values()) == pytest.approx(1.0)
        assert min(probabilities.values()) >= 0.0


@pytest.mark.parametrize("state", [{}, {"class": "os.system"}, {"class": "OASIS"}, []])
def test_restore_refuses_what_is_not_a_state(state):
    with pytest.raises(ValueError, match="not the state"):
        restore(state)


@pytest.mark.parametrize(
    "kind, argument, value",
    [
        (OnlineGaussianNB, "alpha", 1.5),
        (OnlineSoftmaxRegression, "eta", -1),
        (CUSUMDriftDetector, "reference", "moving"),
        (LVQClassifier, "metric", "cosine"),
        (NeuralGas, "n_prototypes", 0),
        (MarkovFilter, "floor", 0),
        (LEGO, "eta", np.nan),
    ],
)
def test_a_bad_argument_is_named(kind, argument, value):
    with pytest.raises(ValueError, match=argument):
        kind(**{argument: value})
