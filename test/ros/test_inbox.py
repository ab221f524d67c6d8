import pytest
from hypothesis import given
from hypothesis import strategies as st

from dense_armor_ros.ros.inbox import Inbox


def test_samples_that_waited_too_long_give_way_but_the_newest_never_does():
    inbox = Inbox()
    for second in range(5):
        inbox.put(second, second, 0.0, size=10)
    assert inbox.take(oldest_allowed=1.5).message == 2
    assert inbox.take(oldest_allowed=99).message == 4
    assert inbox.dropped == 3


def test_a_sample_keeps_the_label_that_held_when_it_arrived():
    inbox = Inbox()
    inbox.teach("contact", until=1.0)
    inbox.put("during", 0.5, 0.0, size=10)
    inbox.put("after", 1.5, 0.0, size=10)
    inbox.teach("free", until=9.0)
    assert [inbox.take(0.0).label for _ in range(2)] == ["contact", None]


@given(puts=st.lists(st.booleans()), size=st.integers(1, 5))
def test_every_sample_is_answered_in_order_or_counted_as_dropped(puts, size):
    inbox, taken = Inbox(), []
    for number, put in enumerate(puts):
        if put:
            inbox.put(number, number, 0.0, size)
        elif inbox.waiting:
            taken.append(inbox.take(number - 3).message)
        assert len(inbox.waiting) <= size
    assert taken == sorted(taken)
    assert len(taken) + inbox.dropped + len(inbox.waiting) == sum(puts)


def test_a_sample_past_a_limit_is_answered_although_its_neighbours_are_dropped():
    inbox = Inbox(must_answer=lambda arrival: arrival.message in (3, 4))
    for number in range(300):
        inbox.put(number, 0.0, 0.0, size=2)
    assert [inbox.take(0.0).message for _ in range(4)] == [3, 4, 298, 299]
    assert inbox.dropped == 296


def test_a_flood_of_samples_past_a_limit_is_still_bounded():
    inbox, answered = Inbox(must_answer=lambda _: True), 0
    for number in range(300):
        inbox.put(number, 0.0, 0.0, size=2)
    while inbox.waiting:
        inbox.take(0.0)
        answered += 1
    assert answered == 300 - inbox.dropped < 20


def test_one_dropped_sample_is_a_lapse_for_the_stated_time():
    inbox = Inbox()
    inbox.put(0, 0.0, 0.0, size=1)
    assert not inbox.lapsed_within(1.0, now=10.0)
    inbox.put(1, 0.0, 0.0, size=1)
    assert [inbox.lapsed_within(1.0, now) for now in (10.0, 10.9, 11.1)] == [True, True, False]


@pytest.mark.parametrize(
    ("rate_hz", "lost", "of_every", "lapses"),
    [
        (100, 1, 10, False),
        (100, 3, 100, False),
        (100, 4, 1000, True),
        (100, 1, 3, True),
        (1000, 15, 1000, False),
        (1000, 30, 1000, True),
    ],
)
def test_the_odd_lost_message_is_no_lapse_but_a_run_or_a_steady_loss_is(
    rate_hz, lost, of_every, lapses
):
    inbox = Inbox()
    for number in range(2000):
        if number % of_every == 0:
            inbox.note_lost(lost, rate_hz)
        elif number % of_every >= lost:
            inbox.put(number, 0.0, 0.0, size=2000)
    assert inbox.lapsed_within(1.0, now=0.0) == lapses


@pytest.mark.parametrize(
    ("gap_s", "rate_hz", "lapses"), [(0.3, 100, True), (0.1, 100, False), (0.5, 2, False)]
)
def test_a_long_gap_is_a_lapse_unless_the_input_is_that_slow(gap_s, rate_hz, lapses):
    inbox = Inbox()
    inbox.note_gap(gap_s, rate_hz, longest_s=0.25)
    assert inbox.lapsed_within(1.0, now=0.0) == lapses
