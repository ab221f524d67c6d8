from dataclasses import replace

from dense_armor_ros.incidents.incident import Incident

_FIRST = Incident(
    "20260101-000000-000",
    "2026-01-01 00:00:00+00:00",
    "contact",
    start=1.0,
    peak_time=1.1,
    end=1.2,
    peak=1.5,
    joints=("b",),
    joint_names=("a", "b"),
    residual=(0.1, 2.0),
    position=(1.0, -1.0),
    velocity=(1.0, 0.0),
)


def incident(number=0, **changes):
    suffix = "-expected" if changes.get("expected") else ""
    return replace(_FIRST, id=f"20260101-000000-{number:03}{suffix}", **changes)
