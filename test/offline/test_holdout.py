from pathlib import Path

from hypothesis import given
from hypothesis import strategies as st

from dense_armor_ros.estimator import JointSample
from dense_armor_ros.offline.holdout import Stretch, split, without_a_third
from dense_armor_ros.recordings import Recording


def recording(number, labels):
    """Each sample's effort is its own, and the payload is named once."""
    samples = [
        (JointSample(i / 100, "j", [1000 * number + i], payload=None if i else "box"), label)
        for i, label in enumerate(labels)
    ]
    return Recording(Path(f"{number}.csv"), lambda: iter(samples))


def identities(stretches):
    return [sample.effort[0] for stretch in stretches for sample, _ in stretch]


@given(st.lists(st.lists(st.integers(6, 40), min_size=1, max_size=8), min_size=1, max_size=5))
def test_each_sample_is_tested_once_and_never_by_a_fold_that_trained_on_it(run_lengths):
    recordings = [
        recording(
            number, [("free", "contact")[i % 2] for i, n in enumerate(runs) for _ in range(n)]
        )
        for number, runs in enumerate(run_lengths)
    ]
    folds, everything = split(recordings).folds, identities(recordings)
    assert sorted(i for fold in folds for i in identities(fold.test)) == everything
    for fold in folds:
        assert fold.training and sorted(identities([*fold.training, *fold.test])) == everything


def test_a_single_recording_is_cut_between_events_and_keeps_its_payload():
    labels = ["free"] * 12 + ["contact"] * 30 + ["free"] * 12 + ["contact"] * 30 + ["free"] * 12
    stretches = [list(fold.test[0]) for fold in split([recording(0, labels)]).folds]
    assert len(stretches) == 3
    for stretch in stretches:
        assert (stretch[0][1], stretch[-1][1], stretch[0][0].payload) == ("free", "free", "box")


def test_an_unlabelled_recording_only_trains():
    for fold in split([recording(0, ["free"] * 60), recording(1, [None] * 9)]).folds:
        assert 1000 in identities(fold.training) and max(identities(fold.test)) < 1000


@given(st.lists(st.integers(1, 40), min_size=1, max_size=5))
def test_a_third_of_each_recording_is_tested_and_the_rest_trains(lengths):
    wholes = [Stretch(recording(i, [None] * n), 0, n) for i, n in enumerate(lengths)]
    fold = without_a_third(wholes)
    assert sorted(identities([*fold.training, *fold.test])) == identities(wholes)
    assert all(abs(part.count - n / 3) < 1 for part, n in zip(fold.test, lengths, strict=True))
