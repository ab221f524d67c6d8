import json
from html.parser import HTMLParser

import numpy as np
import pytest
from support import worn
from support.touched import EXTERNAL, run, write_efforts, write_touched

pytestmark = pytest.mark.slow


class Page(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.tags, self.texts, self.links = [], [], []
        self.feed(path.read_text(encoding="utf-8"))

    def handle_starttag(self, tag, attributes):
        self.tags.append(tag)
        self.links += [value for name, value in attributes if name in ("src", "href")]

    def handle_data(self, data):
        self.texts.append(data)


def report(tmp_path, recording, *arguments):
    assert run("evaluate", recording, "--report", tmp_path / "r.html", *arguments) == 0
    return Page(tmp_path / "r.html")


@pytest.fixture
def model(tmp_path):
    training = write_touched(tmp_path / "t.csv", seed=1, seconds=15, force=0.0, label=None)
    assert run("train", training, "-o", tmp_path / "m.npz", *EXTERNAL) == 0
    return tmp_path / "m.npz"


def test_a_labelled_report_is_self_contained_and_shows_each_missed_event(tmp_path, model):
    # The pushes have no force, so all three are missed.
    recording = write_touched(tmp_path / "r.csv", seconds=15, force=0.0)
    page = report(tmp_path, recording, "--model", model)
    for heading in ("Summary", "Timeline", "Scores", "Missed events: 3", "Confusion matrix"):
        assert heading in page.texts
    assert {"Delay against false alarms", "Fixed threshold", "features.type"} <= set(page.texts)
    assert {f"contact at {start}.00 s in r.csv" for start in (7, 10, 13)} <= set(page.texts)
    assert len(page.links) == 6
    assert all(link.startswith("data:image/png;base64,") for link in page.links)


def test_without_labels_it_lists_what_was_detected(tmp_path, model):
    recording = write_touched(tmp_path / "r.csv", seconds=12, label=None)
    page = report(tmp_path, recording, "--model", model)
    assert "Alarms where there are no labels: 2" in page.texts
    assert "Scores" not in page.texts


@pytest.mark.filterwarnings("error:Glyph")
def test_names_and_labels_stay_text(tmp_path):
    joints, label = ("<b>arm</b>", r"_$\frac$", "関節 & co"), "<script>$x^$</script>"
    recording = write_touched(tmp_path / "<u>.csv", seconds=12, joints=joints, label=label)
    page = report(tmp_path, recording, *EXTERNAL, "--learn")
    assert {*joints, label} <= set(page.texts)
    assert not {"script", "u"} & set(page.tags)


@pytest.mark.filterwarnings("error::RuntimeWarning")
@pytest.mark.parametrize("features", ["raw", "external"])
@pytest.mark.parametrize("labels", [["free"], ["contact"] * 3, ["", "free", ""]])
def test_the_shortest_recordings_still_give_a_page(tmp_path, labels, features):
    efforts = np.arange(1, 1 + 3 * len(labels)).reshape(-1, 3)
    recording = write_efforts(tmp_path / "r.csv", np.arange(len(labels)) / 100, efforts, labels)
    page = report(tmp_path, recording, "--set", f"features.type={features}", "--learn")
    assert "Timeline" in page.texts


def test_a_worn_joint_is_named_in_the_report_the_terminal_and_the_json(tmp_path, capsys):
    arm, path = worn.worn(), tmp_path / "worn.csv"
    header = [f"joint{n}/{field}" for field in ("position", "velocity", "effort") for n in "123"]
    table = np.column_stack([arm.time, arm.position, arm.velocity, arm.effort])
    np.savetxt(path, table, delimiter=",", header=",".join(["time", *header]))
    texts = report(tmp_path, path, "--model", worn.model()).texts
    cell = texts[texts.index("joint2 (far off)") + 1]
    assert float(cell.removesuffix("x")) == pytest.approx(worn.FRICTION_TIMES, abs=0.12)
    assert any("joint2 has dry friction 1." in text for text in texts)
    assert "joint2 (far off)" in capsys.readouterr().out
    assert run("evaluate", path, "--model", worn.model(), "--json") == 0
    wear = json.loads(capsys.readouterr().out)["wear"]
    assert [one["joint"] for one in wear if one["worn"]] == ["joint2"]
