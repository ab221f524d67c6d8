"""An incident folder that release 0.1.0 wrote. Never rewrite it."""

import json
from pathlib import Path

from dense_armor_ros.incidents.folder import IncidentFolder
from dense_armor_ros.recordings import open_recording

STORED = Path(__file__).parent / "stored"


def test_every_fact_and_mark_is_read():
    warnings = []
    incidents = IncidentFolder(STORED).read(warnings)
    assert warnings == []
    assert [incident.mark for incident in incidents] == ["free", "snag", "", ""]
    for incident in incidents:
        stored = json.loads((STORED / f"{incident.id}.json").read_bytes())
        assert stored.items() <= json.loads(incident.to_json()).items()


def test_a_mark_labels_the_alarm_in_its_recording():
    for incident in IncidentFolder(STORED).read([]):
        rows = list(open_recording(STORED / f"{incident.id}.csv"))
        assert len(rows) == len((STORED / f"{incident.id}.csv").read_text().splitlines()) - 1
        at_peak = next(label for sample, label in rows if sample.time >= incident.peak_time)
        assert (at_peak or "") == incident.mark
