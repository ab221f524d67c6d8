"""Labels from the keyboard, sent to a running `state_estimator`."""

import time
from collections.abc import Mapping
from typing import Any

from rclpy.node import Node
from rclpy.qos import qos_profile_sensor_data
from std_msgs.msg import String

from ..estimator.labels import is_alarm
from .messages import OURS, check_topic

REPEAT_S = 0.1
_SILENT_AFTER_S = 2.0


class KeyboardLabeller(Node):
    """Repeats the chosen label, so that teaching ends by itself if this process dies."""

    def __init__(self, node: str, labels: Mapping[str, str]) -> None:
        super().__init__("teacher")
        self._labels = labels
        self._teach = self.create_publisher(String, check_topic(f"{node}/teach"), 10)
        self._teaching = ""
        self._note = ""
        self._label = ""
        self._seen = ""
        self._seen_at = -_SILENT_AFTER_S
        self._sent_at = 0.0
        self._last_alarm: Any = None
        latest = qos_profile_sensor_data
        if OURS:
            self._interval = self.create_publisher(OURS.LabelInterval, f"{node}/teach_interval", 10)
            self.create_subscription(OURS.StateEstimate, f"{node}/state", self._on_state, latest)
        else:
            self.create_subscription(String, f"{node}/label", self._on_label, latest)

    def press(self, key: str) -> None:
        """A label's key teaches it from now on, its capital the last alarm, and space stops."""
        self._note = ""
        if key == " " or key in self._labels:
            self._teaching = self._labels.get(key, "")
            self._send()
        elif key.lower() in self._labels:
            self._note = self._label_last_alarm(self._labels[key.lower()])

    def repeat(self) -> None:
        if self._teaching and time.monotonic() - self._sent_at >= REPEAT_S:
            self._send()

    def line(self) -> str:
        """What the node says and what it is being taught."""
        heard = time.monotonic() - self._seen_at < _SILENT_AFTER_S
        node = self._teach.topic_name.removesuffix("/teach")
        seen = self._seen if heard else f"nothing from {node}"
        parts = (f"state: {seen}", f"teaching: {self._teaching or 'off'}", self._note)
        return "  |  ".join(filter(None, parts))

    def _send(self) -> None:
        self._sent_at = time.monotonic()
        self._teach.publish(String(data=self._teaching))

    def _label_last_alarm(self, label: str) -> str:
        if not OURS:
            return "labelling a past alarm needs the colcon build"
        if self._last_alarm is None:
            return "no alarm yet"
        self._last_alarm.label = label
        self._interval.publish(self._last_alarm)
        return f"sent the last alarm as {label}"

    def _on_state(self, state: Any) -> None:
        if is_alarm(state.label):
            if self._last_alarm is None or not is_alarm(self._label):
                self._last_alarm = OURS.LabelInterval(start=state.header.stamp)
            self._last_alarm.end = state.header.stamp
        self._label = state.label
        self._seen, self._seen_at = f"{state.label} ({state.status})", time.monotonic()

    def _on_label(self, message: String) -> None:
        self._seen, self._seen_at = message.data, time.monotonic()
