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
