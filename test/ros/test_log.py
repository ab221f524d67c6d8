import logging

from dense_armor_ros.ros.log import ThrottledLog


def test_a_message_is_given_once_whatever_its_figures_and_hides_no_other(caplog):
    log = ThrottledLog(logging.getLogger("node"))
    for count in (1, 20, 3.5e9):
        log.warning(f"dropped {count:g} samples of 'joint{count}'")
        log.warning("the effort is NaN")
    assert caplog.messages == ["dropped 1 samples of 'joint1'", "the effort is NaN"]
