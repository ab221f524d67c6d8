"""The scores that every measurement gives together, since each can be bought with the others."""

from dense_armor_ros.offline.wording import Scores, brief, counted, duration


def headline(scores: Scores) -> str:
    found, delay, per_hour, clear, _ = brief(scores)
    stops = counted(scores["false_alarms"], "false stop")
    text = f"{stops} in {duration(60 * scores['free_minutes'])} ({per_hour} an hour), clear {clear}"
    return f"{text}, found {found}, median delay {delay}" if scores["events"] else text
