"""`--urdf` in `inspect`, `train` and `evaluate`."""

import csv
import json
import re
from dataclasses import replace

import numpy as np
import pytest
from support.described import model_file, pushed, untouched, urdf_file
from support.touched import run

from dense_armor_ros.estimator import StateEstimator
from dense_armor_ros.estimator.urdf import joint_fits
from tools.simulation.cell import NM_PER_AMPERE, Cell, simulate
from tools.simulation.files import write_recording

pytestmark = pytest.mark.slow


def recorded(simulated, folder):
    write_recording(simulated, folder / "cell.csv")
    return folder / "cell.csv"


def test_inspect_gives_each_joints_fit_sign_and_gain(tmp_path, capsys):
    seen = untouched().between(0, 20)
    recording = recorded(replace(seen, effort=seen.effort * [1, -1, 1, 1, 1, -1]), tmp_path)
    assert run("inspect", recording, "--urdf", urdf_file(), "--json") == 0
    found = json.loads(capsys.readouterr().out)["urdf"]
    joints = found["joints"]
    assert found["fits"] and all(joint["fits"] for joint in joints)
    assert [joints[n]["sign"] for n in (0, 1, 2, 5)] == [1, -1, 1, -1]
    assert [joints[n]["gain"] for n in (1, 2)] == pytest.approx([-10.7, 8.46], rel=0.25)
    assert [joints[n]["source"] for n in (1, 5)] == ["estimated", "unknown"]
    assert "--known-payload" in found["caveat"]


def test_a_known_payload_calibrates_the_gains_despite_wrong_masses(tmp_path, capsys):
    recording = recorded(simulate(Cell(seed=1, minutes=1, masses="3", override="1")), tmp_path)
    train = "train", recording, "-o", tmp_path / "m.npz", "--no-labels", "--no-forecast"
    assert run(*train, "--known-payload", "part_3=3") == 2
    assert "needs --urdf" in capsys.readouterr().err
    assert run(*train, "--urdf", urdf_file(), "--known-payload", "part_3=3") == 0
    assert "calibrated" in (told := capsys.readouterr().out) and "Note:" not in told
    fits = joint_fits(StateEstimator.load(tmp_path / "m.npz").urdf)
    assert [fit.gain for fit in fits[1:3]] == pytest.approx(NM_PER_AMPERE[1:3], rel=0.05)


def test_predictions_and_the_report_have_the_link_and_the_force(tmp_path):
    push = next(event for event in pushed().events if event.kind == "push")
    part = pushed().between(0, push.end + 0.5)
    stamped = replace(part, time=part.time + 1.8e9)
    outputs = "--predictions", tmp_path / "p.csv", "--report", tmp_path / "r.html"
    assert run("evaluate", recorded(stamped, tmp_path), "--model", model_file(), *outputs) == 0
    with open(tmp_path / "p.csv") as file:
        rows = list(csv.DictReader(file))
    assert ",".join(rows[0]).endswith("p_collision,link,fx,fy,fz,payload_kg,sensitivity_n,expected")
    before, during = np.searchsorted(part.time, (push.start - 0.1, push.held[1] - 0.1))
    assert rows[before]["link"] == rows[before]["fx"] == ""
    assert 5 < float(rows[before]["sensitivity_n"]) < 300
    force = [float(rows[during][name]) for name in ("fx", "fy", "fz")]
    assert force == pytest.approx(part.force[during], abs=10)
    page = (tmp_path / "r.html").read_text()
    assert re.search(r">wrist_\w+</td>\s*<td[^>]*>[^<]*\d N", page)
    assert "Force that would alarm" in page
