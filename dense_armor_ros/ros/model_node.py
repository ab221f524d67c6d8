"""The part of the node that holds the estimator and its model file."""

import math
import os
import time
from collections.abc import Mapping, Sequence
from typing import Any

from ..estimator import StateEstimator
from ..estimator.parameters import SCHEMA
from ..estimator.parameters.files import NODE_NAME
from ..estimator.parameters.node import NOT_RESTORED
from .alarm_file import AlarmFile
from .intervals import Intervals
from .log import ThrottledLog
from .parameters import SchemaNode
from .saving import Saver
from .store import ModelStore

_ONE_TEACHING_S = 60.0
"""Labels that come within this time of each other are rolled back together."""


class ModelNode(SchemaNode):
    """Keeps the estimator, its file and the ROS parameters in step. Services act on this."""

    def __init__(self, ros_args: Sequence[str] = (), assignments: Sequence[str] = ()) -> None:
        super().__init__(NODE_NAME, assignments)
        self.log = ThrottledLog(self.get_logger())
        for warning in self.unused_settings(ros_args):
            self.get_logger().warning(warning)
        self.store = ModelStore()
        self.saver = Saver(self.store, self.log.warning)
        self.intervals = Intervals(self.log, self.saver)
        self.taught_at = -math.inf
        """When the last label came, on the steady clock."""
        self.estimator = self._first_estimator()
        self.alarm_file = AlarmFile(self.log.warning)
        self.alarm_file.restore(self.estimator)
        self.settings = self.estimator.parameters
        """The estimator's parameters, at hand for every sample."""
        self.show(self.settings)

    def overrides(self) -> dict[str, Any]:
        """The values that take the place of a model's own."""
        return {name: SCHEMA[name].default for name in NOT_RESTORED} | self.given

    def before_label(self) -> None:
        """Keep the model as it is for `~/roll_back`, if this label begins a teaching."""
        if self.settings["learning.enabled"]:
            if time.monotonic() - self.taught_at > _ONE_TEACHING_S:
                self.store.before = self.estimator.snapshot()
            self.taught_at = time.monotonic()

    def adopt(self, estimator: StateEstimator) -> None:
        """Go on with a newly loaded model. That neither sets nor ends the latch or an alarm."""
        # Parameters may have been set while the file was read.
        live = {name: value for name, value in self.given.items() if not SCHEMA[name].read_only}
        estimator.set_parameters(live)
        estimator.take_over_from(self.estimator)
        self.estimator, self.settings = estimator, estimator.parameters
        self.taught_at = -math.inf
        self.show(self.settings)

    def check(self, changes: Mapping[str, Any]) -> None:
        self.estimator.check_parameters(changes)

    def apply(self, changes: Mapping[str, Any]) -> None:
        self.estimator.set_parameters(changes)
        self.settings, self.saver.unsaved = self.estimator.parameters, True

    def _first_estimator(self) -> StateEstimator:
        path = os.path.expanduser(self.given.get("model_path", ""))
        if os.path.exists(path):
            estimator = self.store.load(path, self.overrides()).result()
            self.get_logger().info(f"loaded {path}")
            return estimator
        if path and not os.path.isdir(os.path.dirname(path) or "."):
            self.get_logger().warning(f"the folder of {path} does not exist; make it, for saving")
        self.get_logger().info(f"no model{' in ' if path else ''}{path}; learning from the start")
        return StateEstimator(self.given)
