import json

import numpy as np
import pytest
from scipy.spatial.distance import cdist
from support.stored import as_messages, write_bag
from support.streams import moving_arm

from dense_armor_ros.cli import main

COLUMNS = [f"{j}/{quantity}" for quantity in ("position", "velocity", "effort") for j in "ab"]


def write(path, values, columns=COLUMNS):
    table = np.column_stack([np.arange(len(values)) / 100, values])
    np.savetxt(path, table, delimiter=",", header=",".join(["time", *columns]), comments="")
    return str(path)


def around(pose, count):
    return np.random.default_rng(0).normal([*pose, 0, 0, 5, 3], 0.01, (count, 6))


def summary_of(capsys, *arguments):
    assert main(["codebook", *arguments, "--json"]) == 0
    return json.loads(capsys.readouterr().out)


def test_two_places_are_two_clusters_and_the_figures_match_the_saved_codebook(tmp_path, capsys):
    first, second = around((0.2, 1), 600), around((2, -1), 400)
    paths = [write(tmp_path / "1.csv", first), write(tmp_path / "2.csv", second)]
    summary = summary_of(capsys, *paths, "--prototypes", "8", "-o", str(tmp_path / "book.npz"))
    assert sorted(cluster["samples"] for cluster in summary["clusters"]) == [400, 600]
    assert summary["compression_ratio"] == pytest.approx(1000 * 4 * 8 / (1000 + 8 * 4 * 8))
    with np.load(tmp_path / "book.npz") as book:
        assert book["columns"].tolist() == COLUMNS[:4]
        rows, prototypes, weights = np.r_[first, second][:, :4], book["prototypes"], book["weights"]
    squared = (rows - prototypes[cdist(rows * weights, prototypes * weights).argmin(axis=1)]) ** 2
    expected = {"position": squared[:, :2].mean() ** 0.5, "velocity": squared[:, 2:].mean() ** 0.5}
    assert summary["reconstruction_error"] == pytest.approx(expected)


@pytest.mark.slow
def test_the_end_of_a_long_recording_is_learned_too(tmp_path, capsys):
    path = write(tmp_path / "long.csv", np.r_[around((0.2, 1), 22_000), around((2, -1), 8000)])
    summary = summary_of(capsys, path, "--prototypes", "12")
    assert sorted(cluster["samples"] for cluster in summary["clusters"]) == [8000, 22_000]


@pytest.mark.slow
@pytest.mark.parametrize(
    "name, start", [("a.png", b"\x89PNG"), ("a.svg", b"<?xml"), ("A.PDF", b"%PDF")]
)
def test_it_plots_in_the_format_of_the_suffix(tmp_path, capsys, name, start):
    path = write(tmp_path / "run.csv", around((0.2, 1), 100))
    assert main(["codebook", path, "--prototypes", "4", "--plot", str(tmp_path / name)]) == 0
    assert (tmp_path / name).read_bytes().startswith(start)
    assert "4 prototypes" in capsys.readouterr().out


@pytest.mark.filterwarnings("error::RuntimeWarning")
def test_one_sample_of_one_oddly_named_effort_is_enough(tmp_path, capsys):
    path = write(tmp_path / "run.csv", [[1.5]], [r"$\bad$/effort"])
    summary = summary_of(capsys, path, "--plot", str(tmp_path / "a.png"))
    assert summary["reconstruction_error"] == {"effort": 0.0}
    assert (summary["prototypes"], summary["explained_variance"]) == (1, None)


@pytest.mark.parametrize(
    "arguments, cause",
    [
        (["efforts.csv", "--signals", "motion"], "efforts.csv: there are no joint positions"),
        (["run.csv", "efforts.csv"], "efforts.csv: there are no joint positions"),
        (["run.csv", "other.csv"], "other.csv"),
        (["absent.csv"], "absent.csv"),
        (["run.csv", "--prototypes", "1000000"], "at most 1024"),
        (["run.csv", "--plot", "a.txt"], "must end in"),
        (["run.csv", "--plot", "nowhere/a.png"], "cannot write"),
    ],
)
def test_bad_input_is_named_and_writes_nothing(tmp_path, monkeypatch, capsys, arguments, cause):
    monkeypatch.chdir(tmp_path)
    values = around((0.2, 1), 300)
    write("run.csv", values)
    write("efforts.csv", values[:, 4:], COLUMNS[4:])
    write("other.csv", values[:, 4:], ["c/effort", "d/effort"])
    assert main(["codebook", *arguments, "-o", "book.npz"]) == 2
    assert cause in capsys.readouterr().err
    assert len(list(tmp_path.iterdir())) == 3


def test_labels_are_not_read_since_none_is_used(tmp_path, capsys):
    bag = write_bag(tmp_path, as_messages([(sample, "not, valid") for sample in moving_arm(3)]))
    assert main(["codebook", str(bag), "--prototypes", "4"]) == 0
    assert "label" not in capsys.readouterr().err
