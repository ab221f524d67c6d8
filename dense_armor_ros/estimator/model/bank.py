"""One free-motion model for each name that the application gives to what it holds."""

from ..labels import MAX_LABEL_LENGTH
from .learned.dynamics import LearnedDynamics
from .payload import PayloadModel
from .training_set import TrainingSet

MAX_PAYLOADS = 64
NAMED_CAPACITY = 750
_SHARED_WARM_UP = 0.6


class PayloadBank:
    """The models, and which one is in force. "" is the name of nothing named."""

    def __init__(self, joints: int, external: bool) -> None:
        self._shape = joints, external
        self.name = ""
        self.models = {"": self.cold_model()}
        self.problem = ""

    @property
    def model(self) -> PayloadModel:
        """The model in force."""
        return self.models[self.name]

    @property
    def names(self) -> list[str]:
        """Those that have a model. Assigning to it gives each name a cold one."""
        return list(self.models)

    @names.setter
    def names(self, names: list[str]) -> None:
        self.models = {name: self.cold_model() for name in names}

    def cold_model(self) -> PayloadModel:
        """One that has seen nothing."""
        return PayloadModel(LearnedDynamics(self._shape[0]), TrainingSet(*self._shape))

    def select(self, name: str, learning: bool) -> None:
        """Switch to a name, starting its model if need be. `problem` says why that failed."""
        self.problem = ""
        if name not in self.models:
            if len(name) > MAX_LABEL_LENGTH:
                self.problem = f"a payload's name has over {MAX_LABEL_LENGTH} characters"
            elif not learning:
                self.problem = f"payload {name!r} is new; set learning.enabled to learn it"
            elif len(self.models) > MAX_PAYLOADS:
                self.problem = (
                    f"payload {name!r} is past the limit of {MAX_PAYLOADS} names; "
                    "name kinds of payload, not single items"
                )
            if self.problem:
                return
            current = self.model
            if current.data.warm_up.done or current.dynamics.extrapolates:
                self.models[name] = current.fork(NAMED_CAPACITY)
            else:
                # Both start cold and split the arm's time, so each is believed a little sooner.
                self.models[name] = self.cold_model()
                self.models[name].data.warm_up.share = current.data.warm_up.share = _SHARED_WARM_UP
            warm_up = current.data.warm_up
            judging = warm_up.done or warm_up.rest_pose is not None or warm_up.needs_motion
            self.models[name].data.warm_up.needs_motion = judging
        self.name = name
