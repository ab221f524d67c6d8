import pytest

pytest.importorskip("river")

from river import datasets, drift, evaluate, metrics, naive_bayes, preprocessing

from dense_armor_ros import learners
from dense_armor_ros.learners.river_adapter import RiverClassifier
from tools import published_streams as streams


@pytest.mark.parametrize(
    "make",
    [
        learners.OnlineGaussianNB,
        learners.OnlineSoftmaxRegression,
        learners.LVQClassifier,
        lambda: learners.MetricKNNClassifier(learners.OASIS()),
        lambda: learners.OnlinePlattScaling(learners.OnlineSoftmaxRegression()),
    ],
)
def test_a_river_pipeline_scores_what_the_bare_classifier_scores(make):
    pipeline = preprocessing.StandardScaler() | RiverClassifier(make())
    score = evaluate.progressive_val_score(datasets.Phishing(), pipeline, metrics.Accuracy())
    scaler, bare, right = preprocessing.StandardScaler(), make(), []
    for x, y in datasets.Phishing():
        right.append(bare.predict_one(scaler.transform_one(x)) == y)
        scaler.learn_one(x)
        bare.learn_one(scaler.transform_one(x), y)
    assert score.get() == pytest.approx(sum(right[1:]) / 1249)
    assert score.get() > 0.8


def test_a_clone_keeps_the_arguments_and_forgets_the_lessons():
    model = RiverClassifier(learners.OnlineGaussianNB(alpha=0.2))
    model.learn_one({"a": 1.0}, "free")
    clone = model.clone()
    assert (model.predict_one({"a": 1.0}), clone.predict_one({"a": 1.0})) == ("free", None)
    assert clone.model.alpha == 0.2


@pytest.mark.slow
@pytest.mark.parametrize(
    "classifier, detector",
    [(learners.OnlineGaussianNB, drift.ADWIN), (naive_bayes.GaussianNB, drift.PageHinkley)],
)
def test_rivers_detectors_and_classifiers_work_in_our_wrapper(classifier, detector):
    rows, labels = streams.drift_stream()
    model = learners.DriftAdaptiveClassifier(classifier(), detector())
    right = streams.hits(model, ([dict(enumerate(x)) for x in rows], labels))
    assert right[5000:5900].mean() > 0.91  # 0.879 without the wrapper
