"""`~/summary`: what a display shows, as JSON at the pace of the eye.

A display that listened to the topics of every sample would cost each answer time.
"""

import json
import math
import os
import time
from collections import deque
from typing import Any

from rclpy.node import Node
from std_msgs.msg import String

from ..estimator import Estimate, StateEstimator
from ..estimator.sample import Array, Contact, DriftEvent, Episode

_DRIFT_EVENTS_KEPT = 5
_NO_URDF = "no URDF is in use"


class Summary:
    def __init__(self, node: Node) -> None:
        self._publisher = node.create_publisher(String, "~/summary", 1)
        self._peak: Estimate | None = None
        """The highest score since the last message, since an impact can pass between two."""
        self._alarm: Episode | None = None
        self._alarm_at = 0.0
        self._drift: deque[tuple[DriftEvent, float]] = deque(maxlen=_DRIFT_EVENTS_KEPT)

    def note(self, estimate: Estimate, now: float) -> None:
        if self._peak is None or estimate.contact_score >= self._peak.contact_score:
            self._peak = estimate
        if estimate.episode:
            self._alarm, self._alarm_at = estimate.episode, now
        for event in estimate.events:
            self._drift.appendleft((event, now))

    def publish(
        self, estimator: StateEstimator, estimate: Estimate, conditions: frozenset[str]
    ) -> None:
        peak, self._peak = self._peak or estimate, None
        if not self._publisher.get_subscription_count():
            return
        now, folder = time.monotonic(), estimator.parameters["incidents.folder"]
        urdf = estimator.urdf
        values = {
            "label": estimate.label,
            "status": estimate.status,
            "reason": estimate.reason,
            "conditions": sorted(conditions),
            "probabilities": estimate.probabilities,
            "joints": estimator.joints,
            "residual": _numbers(peak.residual),
            "alarm_level": _numbers(peak.alarm_level),
            "no_forces": urdf.problem or urdf.no_forces or ("" if urdf.observer else _NO_URDF),
            "sensitivity_n": _number(estimate.sensitivity_n),
            "dullness": _number(estimator.dullness),
            "warm_up": estimator.warm_up,
            "payload_kg": _number(estimate.payload_kg),
            "contact": _contact(estimate.contact),
            "last_alarm": self._last_alarm(now),
            "drift": [_drift(event, now - at) for event, at in self._drift],
            "incidents": folder and os.path.abspath(os.path.expanduser(folder)),
        }
        self._publisher.publish(String(data=json.dumps(values)))

    def _last_alarm(self, now: float) -> dict[str, Any] | None:
        if not self._alarm:
            return None
        return {
            "label": self._alarm.label,
            "joints": self._alarm.joints,
            "contact": _contact(self._alarm.contact),
            "age_s": now - self._alarm_at,
        }


def _drift(event: DriftEvent, age_s: float) -> dict[str, Any]:
    return {"cause": event.cause, "joints": event.joints, "swapped": event.swapped, "age_s": age_s}


def _contact(contact: Contact | None) -> dict[str, str] | None:
    return {"link": contact.link, "force": contact.in_words} if contact else None


def _number(value: float | None) -> float | None:
    """JSON has neither NaN nor infinity."""
    return value if value is not None and math.isfinite(value) else None


def _numbers(values: Array | None) -> list[float | None]:
    return [] if values is None else [_number(value) for value in values.tolist()]
