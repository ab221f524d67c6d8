"""The residual in newtons and kilograms."""

import math

import numpy as np

from ...parameters import Parameters
from ...sample import Array, Contact
from ...signals.motion import EFFORT, POSITION, MotionState
from ...signals.residual import LOW, Residual
from ...signals.score import ALERT_SCORE, CLEAR_SCORE
from ..free_effort import STUCK, FreeEffort
from .arm import GRAVITY
from .contact import ContactLocator
from .dynamics import RigidBodyDynamics
from .reference import Reference
from .sensitivity import as_force, holding_friction, smallest_alarming_force
from .standstill import Standstill
from .tool import Tool
from .weighing import Weigher
from .wrench import GEAR_LOSS, wrench_at_tool

_NOTHING = np.zeros(4)
_FILTERS_FULL_S = 0.15
_LOCATE_EVERY_S = 0.0095
_RECENT_S = 0.1
# The deviation of a joint's friction at rest, as a share of its band.
_BAND_STD = 0.5
# What a sample in an alarm counts in the mass that is reported, which may be its cause.
_ALARMED_WEIGHT = 0.03
_NAMED_KG = 0.05
# A mass is told once its deviation is below this, plus this share of itself.
_WORTH_TELLING_KG, _WORTH_TELLING_SHARE = 0.3, 0.1


class Observer:
    """Weighs the part, locates a contact, and tells the force that would alarm."""

    def __init__(self, reference: Reference, tool_given: bool) -> None:
        self.reference = reference
        self._arm = reference.regressor.arm
        self._locator = ContactLocator(self._arm, tool_given)
        self.tool = Tool(reference, tool_given)
        self.standstill = Standstill()
        self.weigher = Weigher()
        self.zero_kg = 0.0
        """The lightest payload's load."""
        self.loaded = False
        """Whether a load is seen that the part does not explain."""
        self._since_s = 0.0
        self._recent = np.zeros(reference.regressor.joints)
        """The residual of a moment ago."""
        self._payload: RigidBodyDynamics | None = None
        self._contact: Contact | None = None
        self._fields: dict[str, object] = {}

    def follow(self, motion: MotionState, held_score: float, clock: float, max_kg: float) -> None:
        """Notice the stops and starts, between which the weight cannot change."""
        self.loaded = held_score > (ALERT_SCORE if self.loaded else CLEAR_SCORE)
        elapsed_s = _elapsed_s(motion, max_kg)
        if not elapsed_s:
            return
        standstill, weigher, grips = self.standstill, self.weigher, self.reference.grips
        tool = self._arm.tool_position(motion.raw[POSITION])
        if standstill.update(tool, elapsed_s, self.loaded and max_kg > 0.0, motion.restarted):
            if standstill.open:
                weigher.end_carry(motion.restarted)
            weigher.begin()
            if max_kg:
                grips.begin(clock, standstill.open, weigher.held)

    def weigh(
        self,
        motion: MotionState,
        dynamics: RigidBodyDynamics,
        free: FreeEffort | None,
        max_kg: float,
    ) -> None:
        """Set the part that the prediction allows for. Without `free` there is no model yet."""
        reference, weigher = self.reference, self.weigher
        # Until the filters know the acceleration, a moving arm is weighed like a standing one.
        standing = self.standstill.open or (motion.age_s < _FILTERS_FULL_S and not self.loaded)
        if self._payload not in (dynamics, None):
            weigher.begin()
            # A name tells the weight, until the efforts contradict it.
            weigher.held[:] = weigher.measured_kg = 0.0
            weigher.before[:] = 0.0, _NAMED_KG
        self._payload = dynamics
        urgent = standing or weigher.young or self.standstill.backed_away
        elapsed_s = _elapsed_s(motion, max_kg) if urgent else motion.tick_s
        if free is None:
            weigher.hidden = True
        elif elapsed_s:
            if standing:
                elapsed_s = 0.0
            elif self.loaded:
                elapsed_s *= _ALARMED_WEIGHT
            design, residual = self._without_part(motion, dynamics, free, standing and max_kg > 0.0)
            precision = (dynamics.rigid / _deviation(free)) ** 2
            empty = self.zero_kg - dynamics.fit.kg
            limits = (min(empty, 0.0), max(empty + max_kg, 1e-3)) if max_kg else None
            frozen = bool(max_kg and self.loaded)
            weigher.update(design, residual, precision, elapsed_s, limits, frozen)
            if limits and self.loaded and (standing or self.standstill.backed_away):
                weigher.explain(design, residual, precision, limits)
            if max_kg and motion.tick_s and not (standing or frozen):
                reference.grips.weighed(weigher.held, weigher.std)
        reference.held[:] = weigher.held if max_kg else 0.0

    def report(
        self,
        motion: MotionState,
        residual: Residual,
        free: FreeEffort,
        excused: list[Array],
        alarmed: bool,
        parameters: Parameters,
    ) -> dict[str, object]:
        """New on each tick, and during an alarm up to 100 times a second. On a tick, `excused` are
        the efforts that other causes may explain."""
        self._since_s += motion.dt
        due = alarmed and self._since_s > _LOCATE_EVERY_S
        if not (due or motion.tick_s or alarmed != bool(self._contact)):
            return self._fields
        position, scales = motion.filtered[POSITION], self.reference.scales
        # The detector must allow a stuck joint any friction. A force needs the likeliest one.
        unexplained, std = residual.low_band - free.centre[LOW], _deviation(free)
        lasted_s = motion.dt if alarmed and not self._contact else self._since_s
        self._recent += (unexplained - self._recent) * (lasted_s / (_RECENT_S + lasted_s))
        self._since_s, self._contact = 0.0, None
        if alarmed:
            self._contact = self._locator.locate(position, unexplained, self._recent, std, scales)
        place, jacobian = self._arm.tool_jacobian(position)
        fields = self._fields = self._fields | {"contact": self._contact, "tool_point": place}
        fields["wrench"] = wrench_at_tool(jacobian, unexplained, std, scales)
        if motion.tick_s:
            fields["sensitivity_n"] = self._sensitivity(jacobian, free, excused, parameters)
            fields["payload_kg"], fields["payload_std_kg"] = self._payload_kg()
        return fields

    def _sensitivity(
        self, jacobian: Array, free: FreeEffort, excused: list[Array], parameters: Parameters
    ) -> float:
        scales, threshold = self.reference.scales, parameters["contact.threshold"]
        scale = scales.of_known / (1.0 + np.sqrt(scales.own_doubt))
        band = free.dead_band[LOW] + free.filtered[STUCK] * holding_friction(free)
        force, noise = parameters["contact.ignore_below_n"], free.scale[LOW]
        if force:
            force, ignored = self.tool.ignored(jacobian, force)
            band += ignored
        if excused:
            alike, rest = as_force(
                np.array(excused), (jacobian[:3] * scale).T, band + threshold * noise
            )
            force, band = force + alike, band + rest
        force += self.standstill.open * GRAVITY * parameters["payload.max_kg"]
        force += smallest_alarming_force(jacobian, scale, noise, band, threshold)
        return force * (1.0 + GEAR_LOSS + self.reference.weight_doubt)

    def _without_part(
        self, motion: MotionState, dynamics: RigidBodyDynamics, free: FreeEffort, raw: bool
    ) -> tuple[Array, Array]:
        """The effort for each unit of what is held, and the residual if nothing were.

        A grip must be followed at once. In motion, raw accelerations would bias the mass.
        """
        table, stuck = (motion.raw, free.parts[0]) if raw else (motion.filtered, free.filtered)
        kg = self.weigher.held.item(0)
        rows, design = dynamics.predict_rigid(table, _NOTHING, kg)
        held = stuck[STUCK] * rows[2]
        regressors = np.array([rows[2] - held, rows[3], rows[0] - held])
        effort = regressors[2] + free.nuisance.correction(regressors)
        return design, table[EFFORT] - effort

    def _payload_kg(self) -> tuple[float, float] | tuple[None, None]:
        """The mass, and its deviation with that of the gains."""
        if self._payload is None or self.weigher.hidden or not self.reference.scales.known.any():
            return None, None
        kg, std = self.weigher.reported
        kg += self._payload.fit.kg - self.zero_kg
        # Well below zero, it is a push and no mass.
        sure = std < _WORTH_TELLING_KG + _WORTH_TELLING_SHARE * abs(kg)
        if sure and (kg > -_WORTH_TELLING_KG or not self.loaded):
            return kg, math.hypot(std, self.reference.weight_doubt * kg)
        return None, None


def _deviation(free: FreeEffort) -> Array:
    """Of the residual, with the friction that a joint at rest may hold."""
    return np.hypot(free.scale[LOW], _BAND_STD * free.dead_band[LOW])


def _elapsed_s(motion: MotionState, max_kg: float) -> float:
    """A weight that is excused is followed on every table, and any other on the ticks."""
    return max(motion.dt, motion.period_s) * motion.fresh if max_kg else motion.tick_s
