"""Log messages that do not flood."""

import re
import time
from typing import Any

REPEAT_AFTER_S = 30.0
_MOST_KINDS = 50


class ThrottledLog:
    """Gives each kind of message once in a while. rclpy throttles by line of code instead."""

    def __init__(self, logger: Any) -> None:
        self._logger = logger
        self._given: dict[str, float] = {}

    def info(self, text: str) -> None:
        if self._is_due(text):
            self._logger.info(text)

    def warning(self, text: str) -> None:
        if self._is_due(text):
            self._logger.warning(text)

    def error(self, text: str) -> None:
        if self._is_due(text):
            self._logger.error(text)

    def _is_due(self, text: str) -> bool:
        # Messages that differ only in their figures or quoted names are of one kind.
        kind, now = re.sub(r"'[^']*'|[-+.,e\d]*\d", "", text), time.monotonic()
        self._given = {key: at for key, at in self._given.items() if now - at < REPEAT_AFTER_S}
        if kind in self._given or len(self._given) >= _MOST_KINDS:
            return False
        self._given[kind] = now
        return True
