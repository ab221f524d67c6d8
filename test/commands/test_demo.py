import re
from importlib.util import find_spec

import pytest
from support.touched import run


@pytest.mark.slow
def test_the_demo_has_no_false_alarm_and_beats_the_fixed_threshold(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    assert run("demo") == 0
    said = capsys.readouterr().out

    def row(title):
        """The estimator's figures, then the baseline's."""
        return list(map(float, re.findall(r"[\d.]+", re.search(rf"\n{title}  (.*)", said)[1])))

    detected, events, by_baseline, _ = row("Events detected")
    assert detected >= 0.8 * events and detected > by_baseline
    assert row("False alarms") == row("Events masked by a false alarm") == [0, 0]
    assert row("Free time clear")[0] > 97
    ours, baseline = row("Balanced accuracy")
    assert ours > baseline
    page = (tmp_path / "demo_report.html").read_text(encoding="utf-8")
    assert "simulated" in page
    assert ("Force and link of each alarm" in page) == bool(find_spec("pinocchio"))
