"""One free-motion model for each name that the application gives to what it holds."""

from ...learners.state import Stateful
from ..labels import MAX_LABEL_LENGTH
from .model import FreeMotionModel

MAX_PAYLOADS = 64
NAMED_CAPACITY = 750
_SHARED_WARM_UP = 0.6


class Payloads(Stateful):
    """The models, and which one is in force. "" is the name of nothing named."""

    def __init__(self, joints: int, constant: bool) -> None:
        self.name = ""
        self.models = {"": FreeMotionModel(joints, constant)}
        self.problem = ""

    @property
    def model(self) -> FreeMotionModel:
        """The model in force."""
        return self.models[self.name]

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
            if current.warm_up.done:
                self.models[name] = current.fork(NAMED_CAPACITY)
            else:
                # Both start cold and split the arm's time, so each is believed a little sooner.
                self.models[name] = FreeMotionModel(len(current.effort_size), current.constant)
                self.models[name].warm_up.share = current.warm_up.share = _SHARED_WARM_UP
        self.name = name
