import numpy as np
import pytest
from support.touched import EXTERNAL, evaluate_json, run, write_efforts, write_touched

CLASSIFIERS = {"auto", "softmax", "naive_bayes", "lvq"}
CLASSIFIERS |= {f"knn ({metric})" for metric in ("oasis", "lego", "pola", "euclidean")}


@pytest.mark.slow
def test_every_classifier_and_the_rule_are_ranked_on_all_events(tmp_path, capsys):
    a, b = (write_touched(tmp_path / f"{seed}.csv", seed, 12) for seed in range(2))
    ranking = evaluate_json(capsys, a, b, "--compare", *EXTERNAL)["compare"]["ranking"]
    assert {row["name"] for row in ranking} == CLASSIFIERS | {"label-free rule"}
    merits = [row["balanced_accuracy"] for row in ranking]
    assert merits == sorted(merits, reverse=True)
    assert {row["events"] for row in ranking} == {4}
    assert len({row["log_loss"] for row in ranking}) > 4


def opposites(tmp_path):
    """Two recordings that give the same efforts opposite labels."""
    high = np.arange(200) // 20 % 2
    for flip in (0, 1):
        efforts = 5.0 * high[:, None] + np.random.default_rng(flip).normal(1, 0.1, (200, 3))
        efforts[:, 1] = 6 - efforts[:, 1]
        labels = np.where(high == flip, "free", "contact")
        yield write_efforts(tmp_path / f"{flip}.csv", np.arange(200) / 100, efforts, labels)


def test_nothing_is_tested_on_what_it_was_trained_on(tmp_path, capsys):
    result = evaluate_json(capsys, *opposites(tmp_path), "--compare", "--set", "features.type=raw")
    ranking = result["compare"]["ranking"]
    assert {row["name"] for row in ranking} == CLASSIFIERS
    assert max(row["accuracy"] for row in ranking) < 0.1


def test_with_learn_the_table_has_the_repeat_baseline(tmp_path, capsys):
    recording = next(opposites(tmp_path))
    assert run("evaluate", recording, "--compare", "--learn", "--set", "features.type=raw") == 0
    table = capsys.readouterr().out.partition("Classifiers ranked")[2]
    assert "repeat last label" in table and all(name in table for name in CLASSIFIERS)
