"""What follows a lasting change: a drift alarm, then a new model or a named mismatch."""

from collections import defaultdict
from functools import partial

import numpy as np

from ..sample import Array, DriftEvent
from ..signals.motion import MotionState
from ..signals.residual import Residual
from .background import BackgroundModel
from .bank import PayloadBank
from .drift import DynamicsDriftDetector
from .gate import TrainingGate
from .generator import ResidualGenerator
from .payload import PayloadModel
from .recall import Recall

LONGEST_S = 120.0
"""The status is `adapting` for no longer than this."""

_FRICTION_TRIAL_S = 3.0
_ENOUGH_MOTION_S = 50.0
_FITTING_SHARE = 0.3
_FAILURE = (
    "the dynamics have changed in a way that could not be relearned; check the mounting, the tool "
    "and the driver's effort settings, or learn a new model (~/reset)"
)


class Change:
    """What is known of a lasting change with one payload."""

    def __init__(self, joints: int) -> None:
        self.drift = DynamicsDriftDetector(joints)
        self.recall = Recall()
        self.background: BackgroundModel | None = None
        self.adapting_s = 0.0
        self.motion_s = 0.0
        """The part of that in motion."""
        self.fitting_s = 0.0
        """The part of that in which the model in force left no residual to speak of."""
        self.failed = False

    def stop_adapting(self) -> None:
        self.background, self.failed = None, False
        self.adapting_s = self.motion_s = self.fitting_s = 0.0


class Relearning:
    """The old model gives the label until a new one has proved itself.

    Each payload has its own evidence and trial, which wait while another is held.
    """

    def __init__(
        self,
        joints: tuple[str, ...],
        bank: PayloadBank,
        generator: ResidualGenerator,
        gate: TrainingGate,
    ) -> None:
        self._joints, self._bank, self._generator, self._gate = joints, bank, generator, gate
        self.changes: defaultdict[str, Change] = defaultdict(partial(Change, len(joints)))

    @property
    def change(self) -> Change:
        """Of the payload in force."""
        return self.changes[self._bank.name]

    @property
    def failure(self) -> str:
        """Why the efforts do not fit the model, or ""."""
        return _FAILURE if self.change.failed else ""

    def abandon(self) -> None:
        """Drop the drift alarm and its background model."""
        self.change.drift.reset()
        self.change.stop_adapting()

    def update(
        self, motion: MotionState, residual: Residual, clock: float, adapt: bool
    ) -> list[DriftEvent]:
        """Take a tick. Without `adapt` there is only the alarm."""
        change, free = self.change, self._generator.free_effort
        drift = change.drift
        noticed = drift.update(motion, residual)
        if motion.moving and drift.suspicious and adapt:
            free.slow_drift.examine(motion, residual, free.frictions)
            if drift.lasting and not drift.raised and free.slow_drift.friction_explains():
                noticed = drift.raised = True
        relearning = drift.raised and adapt
        if not relearning:
            change.stop_adapting()
        swapped = adapt and bool(self._bank.model.former) and self._recall(change, motion, residual)
        noticed = noticed or (swapped and not drift.raised)
        events = [self._event(swapped=False)] if noticed else []
        if relearning and not (swapped or change.failed):
            swapped = self._relearn(change, motion, residual, clock)
        if swapped:
            events.append(self._event(swapped=True))
            self.abandon()
            self._gate.break_off()
        return events

    def _recall(self, change: Change, motion: MotionState, residual: Residual) -> bool:
        """Returns whether a former model is in force again."""
        causes, free = self._generator.causes, self._generator.free_effort
        slow_drift, gripped = free.slow_drift.correction(free.frictions), causes.gripped
        former = change.recall.update(self._bank.model, motion, residual, slow_drift, gripped)
        if former is not None:
            change.drift.mean_size[:] = np.abs(residual.z)
            handover = self._replace(former, motion)
            if gripped:
                causes.weight_known(handover)
        return former is not None

    def _replace(self, model: PayloadModel, motion: MotionState) -> Array:
        """Returns the old model's effort less the new one's."""
        bank, before = self._bank, self._bank.model
        model.succeed(before)
        bank.models[bank.name], self.change.recall = model, Recall()
        return self._generator.change_model(before, model, motion)

    def _relearn(
        self, change: Change, motion: MotionState, residual: Residual, clock: float
    ) -> bool:
        """Returns whether a replacement is now in force."""
        bank, free = self._bank, self._generator.free_effort
        change.adapting_s += motion.tick_s
        change.motion_s += motion.tick_s * motion.moving
        change.fitting_s += motion.tick_s * (motion.moving and not self._generator.alert)
        if change.adapting_s > LONGEST_S:
            # An arm that mostly stood has proved nothing, and raises a new alarm once it moves.
            # Where the model in force often fits, touches have kept the alarm up.
            touched = change.fitting_s > _FITTING_SHARE * change.motion_s
            if touched or change.motion_s < _ENOUGH_MOTION_S:
                self.abandon()
            else:
                change.background, change.failed = None, True
            return False
        if change.motion_s > _FRICTION_TRIAL_S and free.slow_drift.friction_explains():
            free.slow_drift.adopt_friction()
            return True
        if change.background is None or change.background.expired:
            change.background = BackgroundModel(bank.model, clock)
        trial, dragged = change.background, change.drift.dragged
        trial.learn(self._gate, clock, wanted=not dragged)
        slow_drift = free.slow_drift.correction(free.frictions)
        if dragged or not (motion.moving and trial.wins(bank.model, motion, slow_drift, residual)):
            return False
        self._replace(trial.take_over(bank.model), motion)
        return True

    def _event(self, swapped: bool) -> DriftEvent:
        return DriftEvent(
            "dynamics", tuple(self._joints[i] for i in self.change.drift.suspects), swapped
        )
