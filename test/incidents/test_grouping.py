import math

import pytest
from support.facts import incident

from dense_armor_ros.incidents.grouping import group
from dense_armor_ros.incidents.storm import Storm

IN_DEGREES = {"degrees": True, "position": (57.3, -57.3), "velocity": (57.3, 0.0)}


@pytest.mark.parametrize(
    ("change", "together"),
    [
        ({"position": (1.15, -1.25), "peak": 2.0, "velocity": (0.5, 0.1)}, True),
        ({"position": (1.0 + 2 * math.tau, -1.0)}, True),
        (IN_DEGREES, True),
        ({"position": (1.0, -1.35)}, False),
        ({"velocity": (0.0, 0.0)}, False),
        ({"end": 2.0}, False),
        ({"velocity": (-1.0, 0.0)}, False),
        ({"payload": "box"}, False),
        ({"label": "collision"}, False),
        ({"expected": True}, False),
        ({"peak": 4.0}, False),
        ({"residual": tuple(2.5 * one for one in incident().residual)}, False),
        ({"residual": (0.1, -2.0)}, False),
        ({"joints": ("a", "b"), "residual": (2.0, 2.0)}, False),
        ({"position": (), "velocity": ()}, False),
    ],
)
def test_only_a_like_alarm_at_the_same_place_in_the_cycle_recurs(change, together):
    assert len(group([incident(0), incident(1, **change)])) == (1 if together else 2)


def test_the_slots_of_a_pallet_are_one_place_whatever_part_is_held():
    slots = [incident(i, position=(0.2 * i, 0.0), payload=f"part{i}") for i in range(5)]
    assert group(slots) == [slots]


def test_the_pose_alone_is_the_place_where_there_is_no_velocity():
    assert len(group([incident(number, velocity=()) for number in range(3)])) == 1


def test_the_largest_group_comes_first():
    elsewhere = [incident(number, position=(0.0, 0.0)) for number in (1, 2)]
    assert group([incident(0), *elsewhere]) == [elsewhere, [incident(0)]]


def test_in_a_storm_a_much_harder_alarm_is_still_reported():
    storm = Storm("contact", 0.0)
    assert sum(storm.admits(incident(), 0.0) for _ in range(100)) == 20
    assert [storm.admits(incident(peak=peak), 0.0) for peak in (1.6, 5, 5)] == [False, True, False]
