import pytest

from tools.real_accuracy import PUSH_S, Measurements


@pytest.fixture(scope="module")
def measured(real_data):
    return Measurements(real_data)


def test_pushes_on_a_moving_arm_are_found_from_motor_current(measured):
    for _, result in measured.doosan():
        assert result.scores["balanced_accuracy"] >= 0.94
        assert result.scores["events_detected"] >= 64
        assert result.scores["false_alarms_per_min"] <= 0.5
        assert result.scores["median_delay_ms"] <= 60
        assert not result.alarms("dynamics")


def test_a_cold_start_without_labels_finds_them_too(measured):
    first, second, third = (result for _, result in measured.cold())
    assert max(e.time for e in first.estimates if e.status == "warming_up") < 120
    assert third.scores["balanced_accuracy"] >= 0.93
    assert third.scores["false_alarms_per_min"] <= 1
    assert not any(result.alarms("dynamics") for result in (first, second, third))


def test_a_real_payload_is_announced_and_learned_without_going_blind(measured):
    empty, loaded, pushed = (result for _, result in measured.payload())
    assert not empty.alarms("dynamics") and empty.free_share() >= 0.98
    (alarm,) = loaded.alarms("dynamics")
    assert alarm <= 15 and loaded.free_share(30) >= 0.9
    assert pushed.free_share(*PUSH_S) < 0.2


def test_touches_on_an_arm_at_rest_are_found(measured):
    _, result = next(measured.franka())
    assert result.scores["balanced_accuracy"] >= 0.9
    assert result.scores["events_detected"] == 46


def test_pushes_are_found_in_external_torque(measured):
    ((_, result),) = measured.external()
    assert result.scores["events_detected"] == 18
    assert result.scores["false_alarms_per_min"] < 1


def test_a_short_bag_is_free_to_the_model_trained_on_it(measured):
    assert min(result.free_share() for _, result in measured.bags()) >= 0.9
