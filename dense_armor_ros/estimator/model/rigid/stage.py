"""The URDF in the pipeline: it puts the rigid-body model into the bank, and reads it in newtons."""

from typing import Any

import numpy as np

from ...errors import InputError
from ...parameters import Parameters
from ...sample import Array
from ...signals.motion import MotionState
from ...signals.residual import Residual
from ..bank import PayloadBank
from ..free_effort import FreeEffort
from ..payload import PayloadModel
from .arm import Arm
from .carriage import Carriage, carriers_of
from .description import Description, outline, read_description
from .dynamics import RigidBodyDynamics, learned_part
from .fit import RigidFit
from .observer import Observer
from .reasons import why_no_forces, why_rejected
from .reference import Reference
from .regressor import Regressor
from .tool import Tool
from .tree import Tree, reduce_to

_CATCH_UP_ROUNDS = 8
_NEW_PAYLOAD_S = 2.0
_TELLING_S = 15.0
_FALLING_BACK = "going on with the learned model"


class UrdfStage:
    """Holds the description, which outlives any one choice of joints. It is idle without one."""

    def __init__(self) -> None:
        self.description: Description | None = None
        self.observer: Observer | None = None
        """There while the description is in use."""
        self.tool: Tool | None = None
        """There while it gives forces."""
        self.carriage: Carriage | None = None
        self.problem = ""
        """Why it is not."""
        self.no_forces = ""
        """Why it gives no forces although it is in use."""
        self.warnings: list[str] = []
        """Each problem once. It only grows."""
        self.joints: tuple[str, ...] = ()
        self.bank: PayloadBank | None = None
        self._built_for: Any = None

    @property
    def text(self) -> str:
        """The description as it is stored."""
        return self.description.text if self.description else ""

    @text.setter
    def text(self, text: str) -> None:
        self.description = outline(text)

    def check(self, parameters: Parameters, reread: bool) -> Description | None:
        """The description that these parameters mean. Raises `InputError` if they cannot hold.

        The file is read if there is no description yet, or on `reread`.
        """
        path, description = parameters["urdf.path"], self.description
        if path and (reread or description is None):
            description = read_description(path)
        link = parameters["urdf.tool_link"]
        if path and description and link and link not in description.links:
            raise InputError(f"urdf.tool_link {link!r} is not a link of {path}")
        return description

    def bind(self, joints: tuple[str, ...], bank: PayloadBank | None) -> None:
        """Serve another pipeline from the next `configure` on."""
        self.joints, self.bank, self._built_for, self.observer = joints, bank, None, None

    def configure(self, parameters: Parameters) -> None:
        """Follow a change of the description or the parameters, and keep what was learned."""
        changed = self.build(parameters)
        models = [] if self.bank is None else list(self.bank.models.values())
        models.sort(key=lambda model: -model.data.buffer.size)
        models += [former for model in models for former in model.former]
        if self.observer is None:
            for model in models:
                if isinstance(model.dynamics, RigidBodyDynamics):
                    refit_learned(model)
            return
        reference, gains = self.observer.reference, parameters["urdf.effort_gains"]
        given = np.broadcast_to(gains or 0.0, len(self.joints))
        springs = self._spring_joints(parameters) & (given != 0.0)
        changed |= (given != reference.given_gains).any() or (
            springs != reference.spring_joints
        ).any()
        if changed:
            reference.given_gains[:], reference.contradicted[:] = given, False
            reference.spring_joints[:] = springs
        for model in models:
            if changed or not self.serves(model):
                catch_up(self.adopt(model), model)
        self.review(parameters)

    def build(self, parameters: Parameters) -> bool:
        """Make the arm, if what it is made from has changed. Returns whether it has."""
        link, offset = parameters["urdf.tool_link"], parameters["urdf.tool_offset"]
        gains = len(parameters["urdf.effort_gains"])
        usable = gains in (0, 1, len(self.joints))
        if self._built_for == (key := (self.text, link, offset, usable)):
            return False
        self._built_for, before, self.observer, self.problem = key, self.observer, None, ""
        self.no_forces, self.carriage, self.tool = "", None, None
        if self.description is None or not self.joints:
            return True
        try:
            if parameters["features.type"] != "residual":
                raise InputError("a URDF needs features.type residual")
            if not usable:
                raise InputError(
                    f"urdf.effort_gains has {gains} values for {len(self.joints)} joints"
                )
            tree = self.tree_of(self.description, parameters)
            arm = Arm(tree)
            if carriers := carriers_of(self.description, arm):
                self.carriage = Carriage(self.description, arm, self.joints, carriers)
            self.observer = Observer(Reference(Regressor(arm)), bool(link or offset))
        except InputError as error:
            self._complain(str(error))
        if before and self.observer:
            self.observer.reference.take_over(before.reference)
        return True

    def tree_of(self, description: Description, parameters: Parameters) -> Tree:
        """Raises `InputError` if a description cannot be this arm's, whatever the efforts say."""
        tool = parameters["urdf.tool_link"], parameters["urdf.tool_offset"]
        tree = reduce_to(description, self.joints, *tool)
        if tree.doubt:
            raise InputError(f"the URDF's masses are not real: {tree.doubt}")
        return tree

    def serves(self, model: PayloadModel) -> bool:
        """Whether a model has a rigid-body part of the present description."""
        fit = getattr(model.dynamics, "fit", None)
        return bool(fit and self.observer and fit.reference is self.observer.reference)

    def adopt(self, model: PayloadModel) -> RigidBodyDynamics:
        """Give a model its rigid-body part, unless it has one."""
        assert self.observer is not None
        if not self.serves(model):
            fit = RigidFit(self.observer.reference)
            model.dynamics = RigidBodyDynamics(learned_part(model.dynamics), fit)
        assert isinstance(model.dynamics, RigidBodyDynamics)
        return model.dynamics

    def carried_effort(self, position: Array, velocity: Array, dt: float) -> Array | float:
        """What a carriage's motion adds to the efforts."""
        if not (self.carriage and self.observer and self.bank):
            return 0.0
        return self.carriage.effort(position, velocity, dt, self.adopt(self.bank.model).fit)

    def follow(
        self, motion: MotionState, held_score: float, clock: float, parameters: Parameters
    ) -> None:
        """Follow the tool. Training needs this much of the stage on every pass."""
        max_kg = parameters["payload.max_kg"]
        if self.observer and self.bank and (max_kg or motion.tick_s):
            self.observer.follow(motion, held_score, clock, max_kg)
            if motion.tick_s and (self.observer.reference.refitted or not self.bank.model.ready):
                self.review(parameters)

    def weigh(self, motion: MotionState, free: FreeEffort, ready: bool, max_kg: float) -> None:
        """Weigh what the tool holds, which the prediction then allows for up to `max_kg`."""
        if self.observer and self.bank and (max_kg or motion.tick_s):
            ready = ready and not self.observer.reference.rejected
            self.observer.weigh(
                motion, self.adopt(self.bank.model), free if ready else None, max_kg
            )

    def report(
        self,
        motion: MotionState,
        residual: Residual,
        free: FreeEffort,
        excused: list[Array],
        alarmed: bool,
        parameters: Parameters,
    ) -> dict[str, object]:
        """The fields of an `Estimate` that are in newtons and kilograms."""
        if not (self.observer and self.bank):
            return {}
        reference = self.observer.reference
        if motion.tick_s and reference.grips.full:
            clocks = [model.data.buffer.clocks for model in self.bank.models.values()]
            reference.grips.keep(np.concatenate(clocks))
        if self.tool is None:
            return {}
        return self.observer.report(motion, residual, free, excused, alarmed, parameters)

    def misfits(self, parameters: Parameters) -> bool:
        """Whether the description has been fitted to the efforts, and rejected."""
        if self.observer:
            self.review(parameters)
        return bool(self.observer and self.problem)

    @property
    def extrapolates(self) -> bool:
        """Whether the model in force also holds for motion that it has not seen."""
        return bool(self.observer and self.bank and self.adopt(self.bank.model).extrapolates)

    @property
    def judged(self) -> bool:
        """Whether the arm has moved enough for a verdict on the description to be told."""
        models = self.bank.models.values() if self.bank else ()
        return any(m.data.warm_up.done or m.data.warm_up.motion_s > _TELLING_S for m in models)

    def review(self, parameters: Parameters) -> None:
        """Judge the description, and end the warm-up early if it fits."""
        assert self.observer is not None and self.bank is not None
        reference, models = self.observer.reference, list(self.bank.models.values())
        reference.refitted = False
        self.tool = self.observer.tool if reference.gives_forces else None
        leader = next((m for m in models if self.serves(m) and self.adopt(m).fit.leads), None)
        if leader is None:
            reference.abdicate()
        elif not reference.rejected:
            self.problem = self.no_forces = ""
            if self.judged and not reference.gives_forces:
                self.no_forces = why_no_forces(reference, self.joints)
                self._warn(f"{self.no_forces}; so there are no forces, masses or sensitivity")
        elif self.judged:
            self._complain(why_rejected(reference, self.adopt(leader).fits, self.joints))
        self.observer.zero_kg = min(
            [0.0, *(self.adopt(m).fit.kg for m in models if self.serves(m))]
        )

        for model in filter(self.serves, models):
            self._vouch(model, parameters)

    def _vouch(self, model: PayloadModel, parameters: Parameters) -> None:
        """End a warm-up early. If the description then fails, the learned model needs the rest."""
        dynamics, warm_up = self.adopt(model), model.data.warm_up
        if dynamics.vouches and dynamics.fit.reference.rejected:
            dynamics.vouches = False
            warm_up.done = warm_up.progress(model.warm_up_s(parameters)) >= 1.0
        elif not warm_up.done and dynamics.extrapolates:
            warm_up.done = dynamics.vouches = self.progress(model, parameters) >= 1.0

    def progress(self, model: PayloadModel, parameters: Parameters) -> float:
        """The motion seen, over that which the rigid-body model needs. 0 if there is none."""
        if not (self.observer and self.bank) or self.observer.reference.rejected:
            return 0.0
        needed_s = parameters["urdf.warm_up_s"]
        all_s = sum(one.data.warm_up.motion_s for one in self.bank.models.values())
        return min(all_s / needed_s, model.data.warm_up.motion_s / min(_NEW_PAYLOAD_S, needed_s))

    def _spring_joints(self, parameters: Parameters) -> np.ndarray:
        names = parameters["urdf.spring_joints"]
        if unknown := [name for name in names if name not in self.joints]:
            self._warn(f"urdf.spring_joints names joints that are not measured: {unknown}")
        return np.array([joint in names for joint in self.joints])

    def _complain(self, problem: str) -> None:
        if not self.problem:
            self.problem = problem
            self._warn(f"{problem}; {_FALLING_BACK}")

    def _warn(self, warning: str) -> None:
        cause = warning.partition(":")[0]
        if not any(one.startswith(cause) for one in self.warnings):
            self.warnings.append(warning)


def catch_up(dynamics: RigidBodyDynamics, model: PayloadModel) -> None:
    """Fit the rigid-body part to the samples that the model has already."""
    if model.data.usable and dynamics.learned.fitted:
        dynamics.measure_learned(model.data)
        dynamics.fit.begin_again()
        for _ in range(_CATCH_UP_ROUNDS):
            while not dynamics.refit_rigid(model.data):
                pass


def refit_learned(model: PayloadModel) -> None:
    """Go on with the learned model alone, which has to fit the noise to its own errors."""
    model.dynamics, model.data.bounded = learned_part(model.dynamics), False
    for _ in range(2 * model.dynamics.steps_per_round):
        model.dynamics.refit(model.data, search=False)
