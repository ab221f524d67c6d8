import pytest
from hypothesis import given
from hypothesis import strategies as st

from dense_armor_ros.ros.arrival import ages

NOW_NS = 17 * 10**17
WAITED_S = [0.9, 0.6, 0.3]


def infos(received, sender_ahead_s=0.0):
    """`received` gives the middleware's receive time from the true one."""
    true = [NOW_NS - round(1e9 * waited) for waited in WAITED_S]
    ahead_ns = round(1e9 * sender_ahead_s)
    return [{"received_timestamp": received(at), "source_timestamp": at + ahead_ns} for at in true]


NO_RECEIVE_TIME = pytest.mark.parametrize(
    "received", [lambda _: NOW_NS + 1000, lambda _: 0], ids=["of the take", "zero"]
)


def test_a_receive_time_is_believed_whatever_the_senders_clock_says():
    assert ages(infos(lambda at: at, sender_ahead_s=0.2), NOW_NS, 1.0) == pytest.approx(WAITED_S)


@NO_RECEIVE_TIME
def test_without_one_the_time_of_sending_stands_in(received):
    assert ages(infos(received), NOW_NS, 1.0) == pytest.approx(WAITED_S)


@NO_RECEIVE_TIME
@pytest.mark.parametrize("ahead_s", [-3600.0, -0.5, 0.5, 3600.0])
def test_a_sender_with_another_clock_hides_no_backlog_and_makes_none(received, ahead_s):
    assert ages(infos(received, ahead_s), NOW_NS, 1.0) == pytest.approx([0.6, 0.3, 0.0])


TIMES = st.integers(0, 2**63 - 1) | st.integers(NOW_NS - 10**9, NOW_NS + 10**9)
INFOS = st.fixed_dictionaries({"received_timestamp": TIMES, "source_timestamp": TIMES})


@given(st.lists(INFOS, min_size=1, max_size=6), st.floats(0.0, 10.0))
def test_whatever_the_clocks_do_messages_keep_their_order_within_the_unread_time(told, unread_s):
    found = ages(told, NOW_NS, unread_s)
    assert found == sorted(found, reverse=True) and found[0] <= unread_s and found[-1] >= 0.0
