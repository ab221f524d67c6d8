import json
import os
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from support.facts import incident

from dense_armor_ros.estimator import InputError
from dense_armor_ros.incidents.folder import IncidentFolder

RECORDING = b"x" * 99_000
ROOM_FOR_THREE_MB = 0.3


def numbers(folder):
    return [int(one.id.split("-")[2]) for one in folder.read([])]


def test_expected_contacts_make_room_first_then_the_oldest_and_never_a_strangers_file(tmp_path):
    folder = IncidentFolder(tmp_path)
    (tmp_path / "notes.csv").write_bytes(10 * RECORDING)
    kept = []
    for number, expected in enumerate([False, True, False, False, False, True]):
        folder.add(incident(number, expected=expected), RECORDING, ROOM_FOR_THREE_MB)
        kept.append(numbers(folder))
    assert kept[2:] == [[0, 1, 2], [0, 2, 3], [2, 3, 4], [2, 3, 4]]
    assert len(os.listdir(tmp_path)) == 7


def test_a_marked_incident_makes_room_last_but_for_the_newest(tmp_path):
    folder = IncidentFolder(tmp_path)
    kept = []
    for number, mark in enumerate(["free", "", "slip", "slip", ""]):
        folder.add(incident(number, mark=mark), RECORDING, ROOM_FOR_THREE_MB)
        kept.append(numbers(folder))
    assert kept[3:] == [[0, 2, 3], [2, 3, 4]]


def test_after_the_clock_was_set_back_the_newest_is_still_kept(tmp_path):
    folder = IncidentFolder(tmp_path)
    for number in (5, 6, 7, 1):
        folder.add(incident(number), RECORDING, ROOM_FOR_THREE_MB)
    assert numbers(folder) == [1, 6, 7]


def test_one_that_alone_is_too_large_costs_no_other(tmp_path):
    folder = IncidentFolder(tmp_path)
    folder.add(incident(0), RECORDING, ROOM_FOR_THREE_MB)
    with pytest.raises(InputError, match="raise incidents.max_mb"):
        folder.add(incident(1), 4 * RECORDING, ROOM_FOR_THREE_MB)
    assert numbers(folder) == [0]


def test_what_a_kill_left_is_not_listed_and_is_cleared_away(tmp_path):
    folder = IncidentFolder(tmp_path)
    (tmp_path / f".{incident(0).id}.csv.1234abcd.partial").touch()
    folder.recording_of(incident(1)).write_bytes(RECORDING)
    assert numbers(folder) == []
    for number in (2, 3, 4):
        folder.add(incident(number), RECORDING, ROOM_FOR_THREE_MB)
    assert len(os.listdir(tmp_path)) == 6


def test_at_no_moment_is_there_a_recording_without_its_facts(tmp_path, monkeypatch):
    seen = []

    def watched(change):
        def call(*arguments, **options):
            change(*arguments, **options)
            seen.append({path.name for path in tmp_path.glob("2*")})

        return call

    monkeypatch.setattr(os, "replace", watched(os.replace))
    monkeypatch.setattr(Path, "unlink", watched(Path.unlink))
    for number in range(5):
        IncidentFolder(tmp_path).add(incident(number), RECORDING, ROOM_FOR_THREE_MB)
    assert len(seen) >= 14
    assert all(name.replace(".csv", ".json") in names for names in seen for name in names)


def test_writers_that_share_a_folder_leave_each_others_unfinished_files_alone(tmp_path):
    def write(first):
        for number in range(first, 40, 2):
            IncidentFolder(tmp_path).add(incident(number), RECORDING, 100)

    with ThreadPoolExecutor(2) as pool:
        list(pool.map(write, (0, 1)))
    assert numbers(IncidentFolder(tmp_path)) == list(range(40))


def test_a_mark_given_during_a_clamp_outlasts_its_end(tmp_path):
    folder = IncidentFolder(tmp_path)
    folder.add(incident(end=None, mark="free"), RECORDING, 1)
    folder.complete(incident(end=30.0))
    assert folder.read([]) == [incident(end=30.0, mark="free")]


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"start": "soon"}, "start cannot be 'soon'"),
        ({"peak": float("nan")}, "peak cannot be nan"),
        ({"joints": "b"}, "joints cannot be 'b'"),
        ({"position": [1.0]}, "do not match"),
        ({"mark": "a,b"}, "comma"),
        (b"{}", "lacks"),
        (b"[1]", "no JSON object"),
        (b'{"id": ', "Expecting value"),
    ],
)
def test_damaged_facts_are_named_and_cost_no_other_incident(tmp_path, change, cause):
    folder, warnings = IncidentFolder(tmp_path), []
    folder.write_facts(incident(1))
    if isinstance(change, dict):
        change = json.dumps(json.loads(incident().to_json()) | change).encode()
    (tmp_path / f"{incident().id}.json").write_bytes(change)
    assert folder.read(warnings) == [incident(1)]
    assert incident().id in warnings[0] and cause in warnings[0]
