"""What follows a lasting change: a drift alarm, then a new model or a named mismatch."""

from collections import defaultdict
from functools import partial

import numpy as np

from ..explain.generator import ResidualGenerator
from ..model.bank import PayloadBank
from ..model.payload import PayloadModel
from ..parameters import Parameters
from ..sample import Array, DriftEvent
from ..signals.motion import MotionState
from ..signals.residual import Residual
from .background import BackgroundModel
from .drift import DynamicsDriftDetector
from .gate import TrainingGate
from .recall import Recall
from .weight import WeightCheck

LONGEST_S = 120.0
"""The status is `adapting` for no longer than this."""

_ENOUGH_MOTION_S = 50.0
_FITTING_SHARE = 0.3
_FAILURE = (
    "the dynamics have changed in a way that could not be relearned; check for a pull on the arm, "
    "the mounting, the tool and the driver's effort settings, or learn a new model (~/reset)"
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
        self.weight: WeightCheck | None = None
        """While a replacement is learned."""
        self.new_weight: WeightCheck | None = None
        """While a new name's model is young."""
        self.no_weight = ""
        """Why a new name's load is not learned, or ""."""

    @property
    def adapting(self) -> bool:
        return self.background is not None

    @property
    def mismatch(self) -> str:
        """Why the efforts do not fit the model, or ""."""
        return _FAILURE if self.failed else ""

    def stop_adapting(self) -> None:
        self.background, self.weight, self.failed = None, None, False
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

    def abandon(self) -> None:
        """Drop the drift alarm and its background model."""
        self.change.drift.reset()
        self.change.stop_adapting()

    def check_new_payload(self, motion: MotionState) -> None:
        """Take a tick. While its load is no weight, a young model learns nothing, and one that is
        still warming up starts again."""
        bank, change, data = self._bank, self.change, self._bank.model.data
        # One that began beside the first model has as good a claim, and another part of the path.
        if not (data.warm_up.needs_motion and (data.young or not bank.model.ready)):
            change.new_weight, change.no_weight = None, ""
            return
        if not motion.moving:
            return
        check = change.new_weight = change.new_weight or self._check_beside(motion)
        change.no_weight = ""
        if check and not check.is_weight(motion, self._generator.free_effort):
            if data.warm_up.motion_s and not bank.model.ready:
                bank.models[bank.name] = check.trusted.fork(data.buffer.capacity)
                bank.model.data.warm_up.needs_motion = True
            change.no_weight = (
                f"no weight explains the load on the arm, so payload "
                f"{bank.name!r} is not learned; free the arm and move it"
            )

    def update(
        self, motion: MotionState, residual: Residual, clock: float, parameters: Parameters
    ) -> list[DriftEvent]:
        """Take a tick. Without `drift.adapt` there is only the alarm."""
        adapt = parameters["drift.adapt"] and parameters["learning.enabled"]
        change, unnamed = self.change, parameters["payload.unnamed"]
        drift = change.drift
        noticed = drift.update(motion, residual)
        relearning = drift.raised and adapt
        if not relearning:
            change.stop_adapting()
        recalling = adapt and bool(self._bank.model.former) and (unnamed or drift.raised)
        swapped = recalling and self._recall(change, motion, residual, unnamed)
        noticed = noticed or (swapped and not drift.raised)
        events = [self._event(swapped=False)] if noticed else []
        if relearning and not (swapped or change.failed):
            swapped = self._relearn(change, motion, residual, clock)
        if swapped:
            events.append(self._event(swapped=True))
            self.abandon()
            self._gate.break_off()
        return events

    def _check_beside(self, motion: MotionState) -> WeightCheck | None:
        """Against the other payload that has best seen this motion."""

        def doubt(model: PayloadModel) -> tuple[bool, float]:
            distances = model.data.buffer.distances(motion.filtered)
            return model.data.young, distances.min(initial=np.inf)

        bank = self._bank
        others = [one for one in bank.models.values() if one.ready and one is not bank.model]
        return WeightCheck(min(others, key=doubt)) if others else None

    def _recall(
        self, change: Change, motion: MotionState, residual: Residual, unnamed: bool
    ) -> bool:
        """Returns whether a former model is in force again."""
        grips, free = self._generator.causes.grips, self._generator.free_effort
        correction, gripped = free.nuisance.correction(free.regressors), unnamed and grips.gripped
        former = change.recall.update(self._bank.model, motion, residual, correction, gripped)
        if former is not None:
            change.drift.mean_size[:] = np.abs(residual.z)
            handover = self._replace(former, motion)
            if gripped:
                grips.recognised(handover)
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
        if change.background is None or change.background.expired:
            change.background = BackgroundModel(bank.model, clock)
        if not motion.moving:
            return False
        trial, correction = change.background, free.nuisance.correction(free.regressors)
        change.weight = change.weight or WeightCheck(bank.model)
        weight = change.weight.is_weight(motion, free) and not change.drift.dragged
        trial.learn(self._gate, clock, wanted=weight)
        if not (weight and trial.wins(bank.model, motion, correction, residual)):
            return False
        self._replace(trial.take_over(bank.model), motion)
        return True

    def _event(self, swapped: bool) -> DriftEvent:
        return DriftEvent(
            "dynamics", tuple(self._joints[i] for i in self.change.drift.suspects), swapped
        )
