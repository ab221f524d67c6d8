"""The step of `make demo` that maps what the simulated arm can feel along its program.

python -m tools.demo_map MODEL [PICTURE.png]
"""

import sys
from itertools import takewhile
from pathlib import Path

from dense_armor_ros.demo_data import LABEL_TOPIC, TRAIN
from dense_armor_ros.estimator import StateEstimator
from dense_armor_ros.offline.commissioning import commission
from dense_armor_ros.offline.report.drawing import plot_style
from dense_armor_ros.offline.report.sensitivity_map import draw_map, write_map
from dense_armor_ros.offline.tables import Table
from dense_armor_ros.recordings import open_recording

REPORT = Path(__file__).resolve().parents[1] / "build/demo_map.html"
SECONDS, REQUIRED_N = 20.0, 80.0


def main(model, picture=None):
    print(
        f"Commissioning: virtual pushes along the first {SECONDS:g} s of the simulated program.\n"
    )
    recording = open_recording(TRAIN, label_topic=LABEL_TOPIC)
    start = next(iter(recording))[0].time
    untouched = takewhile(lambda row: row[0].time < start + SECONDS, recording)
    result = commission(StateEstimator.load(model), {"the demo": untouched}, REQUIRED_N)
    REPORT.parent.mkdir(exist_ok=True)
    write_map(REPORT, result, "A simulated arm that picks and places.")
    if picture:
        with plot_style():
            draw_map(result).savefig(picture, dpi=110)
    table = result.table()
    print(Table(table.header, table.rows[:2], table.text_columns), result.verdict(), sep="\n\n")
    print(f"Open the map: {REPORT.as_uri()}")


if __name__ == "__main__":
    main(*sys.argv[1:])
