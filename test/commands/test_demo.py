import re

from support.touched import run


def test_the_demo_detects_the_simulated_touches_and_writes_a_report(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    assert run("demo") == 0
    detected, events = map(
        int, re.search(r"(\d+) of (\d+) events", capsys.readouterr().out).groups()
    )
    assert detected >= 0.9 * events > 0
    assert "simulated" in (tmp_path / "demo_report.html").read_text(encoding="utf-8")
