"""The published figures, and those that go further."""

import pytest

from dense_armor_ros.learners import OASIS, LVQClassifier, MetricKNNClassifier
from tools import published_streams as streams
from tools import published_tables as tables


@pytest.mark.parametrize("name, published", tables.PUBLISHED_DRIFT.items())
def test_the_drift_table_is_reproduced_to_every_digit(name, published):
    right = streams.hits(tables.DRIFT_CLASSIFIERS[name](), streams.drift_stream())
    assert tuple(round(score, 3) for score in streams.drift_scores(right)) == published


def test_the_published_wrapper_thrashes_around_softmax_as_reported():
    model, alarms, swaps = tables.DRIFT_CLASSIFIERS["Wrapped softmax"](), [], []
    for x, y in zip(*streams.drift_stream(), strict=True):
        model.learn_one(x, y)
        alarms.append(model.drift_detected)
        swaps.append(model.swapped)
    assert (sum(alarms), sum(swaps), sum(alarms[:3000]), sum(swaps[:3000])) == (510, 11, 250, 5)


@pytest.mark.slow
def test_the_markov_filter_beats_the_best_published_figures():
    before, just_after, late = tables.markov_accuracy(filtered=True)
    assert before >= 0.975
    assert just_after >= 0.95
    assert late >= 0.975


@pytest.mark.slow
@pytest.mark.parametrize("data", ["Phishing", "ImageSegments"])
@pytest.mark.parametrize("column, metric", [(1, "OASIS"), (2, "LEGO"), (3, "POLA")])
def test_each_learned_metric_is_within_a_point_of_its_published_figure(data, column, metric):
    pytest.importorskip("river")
    assert tables.metric_accuracy(data, metric) >= tables.PUBLISHED_METRICS[data][column] - 0.01


@pytest.mark.parametrize("metric, gain", [("OASIS", 0.30), ("LEGO", 0.30), ("POLA", 0.15)])
def test_a_learned_metric_sees_through_loud_noise(metric, gain):
    plain, learned = (tables.metric_accuracy("Three states", m) for m in ("Euclidean", metric))
    assert learned - plain >= gain


def test_oasis_with_one_neighbour_is_in_the_published_range():
    model = MetricKNNClassifier(OASIS(C=0.1), n_neighbors=1)
    assert 0.925 <= streams.hits(model, streams.two_feature_stream()).mean() <= 0.9375


def test_a_metric_per_prototype_beats_lvq1_on_image_segments():
    pytest.importorskip("river")
    stream = streams.river_stream("ImageSegments")
    plain, local = (
        streams.accuracy(LVQClassifier(metric=m), stream) for m in ("euclidean", "local")
    )
    assert local > streams.accuracy(LVQClassifier(), stream)


def test_the_command_prints_ours_beside_the_published(monkeypatch, capsys):
    monkeypatch.setattr("sys.argv", ["published_tables", "drift"])
    tables.main()
    assert "0.879 (0.879)  617 (617)" in capsys.readouterr().out
