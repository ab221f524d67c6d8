"""The one decision, for the node, `train`, `tune` and the report alike."""

from dataclasses import dataclass

from ..classifiers import retune
from ..errors import InputError
from ..labels import COLLISION, CONTACT, FREE, MAX_CLASSES, UNKNOWN, check_label, is_alarm
from ..parameters import Parameters
from ..sample import Array, Episode, Values
from .contact_classifier import ContactClassifier
from .decision import DecisionFilter
from .episodes import Episodes
from .evidence import CONTACT_SCORE, SUMMARY
from .limits import EffortLimits
from .raw_classifier import RawClassifier

# A joint carries an alarm when it has this share of the largest residual, in noise units.
_CARRYING_SHARE = 0.4


@dataclass(slots=True, eq=False)
class Decision:
    label: str
    probabilities: dict[str, float]
    """Of every class, in their order."""
    over_limit: bool
    episode: Episode | None


class Detector:
    """Evidence becomes probabilities, a steady label and episodes. Effort limits overrule it."""

    def __init__(self, joints: tuple[str, ...], parameters: Parameters) -> None:
        self._joints = joints
        self._raw = parameters["features.type"] == "raw"
        self.classes: tuple[str, ...] = () if self._raw else (FREE, CONTACT, COLLISION)
        kind = RawClassifier if self._raw else ContactClassifier
        self.classifier: RawClassifier = kind(parameters)
        self.filter = DecisionFilter(parameters)
        self.limits = EffortLimits(parameters, joints)
        self.episodes = Episodes()

    def update(
        self,
        time: float,
        evidence: Array | None,
        effort: Values,
        position: Array | None,
        parameters: Parameters,
    ) -> Decision:
        """Decide one sample. Without `evidence` there are only the limits to go by."""
        label, probabilities = UNKNOWN, {}
        if evidence is not None:
            probabilities = self.classifier.probabilities(evidence, parameters)
        if probabilities:
            label, probabilities = self.filter.step(probabilities, parameters)
        past_limits = self.limits.exceeded_by(effort)
        if past_limits and not is_alarm(label):
            self.add_class(CONTACT)
            label, probabilities = CONTACT, {CONTACT: 1.0}
        episode: Episode | None
        if is_alarm(label):
            score, joints = self._blame(evidence)
            episode = self.episodes.extend(time, label, score, past_limits or joints, position)
        else:
            episode = self.episodes.close(time)
        return Decision(label, self._of_every_class(probabilities), bool(past_limits), episode)

    def learn(self, evidence: Array, label: str, clock: float, parameters: Parameters) -> None:
        """Learn that this evidence, from this time on the estimator's clock, had this label."""
        self.add_class(label)
        self.classifier.learn(evidence, label, clock, parameters)

    def check_class(self, label: str) -> None:
        """Raise `InputError` unless this label is a class already, or may become one."""
        if label not in self.classes:
            check_label(label)
            if len(self.classes) >= MAX_CLASSES:
                raise InputError(f"label {label!r} is past the limit of {MAX_CLASSES} classes")

    def add_class(self, label: str) -> None:
        """Classes only grow at the end, so that published arrays keep their meaning."""
        if label not in self.classes:
            self.classes += (label,)

    def retune(self, parameters: Parameters) -> None:
        """Pass changed parameters on to the parts that keep their own copies."""
        self.classifier.retune(parameters)
        retune(self.filter.markov, "markov", parameters)
        self.limits = EffortLimits(parameters, self._joints)

    def _blame(self, evidence: Array | None) -> tuple[float, tuple[str, ...]]:
        """The contact score, and the joints that carry it."""
        if evidence is None or self._raw:
            return 0.0, ()
        values: list[float] = evidence.tolist()
        sizes = [abs(z) for z in values[SUMMARY:]]
        least = _CARRYING_SHARE * max(sizes)
        joints = [self._joints[i] for i, size in enumerate(sizes) if size >= least]
        return values[CONTACT_SCORE], tuple(joints)

    def _of_every_class(self, probabilities: dict[str, float]) -> dict[str, float]:
        classes = self.classes
        if not probabilities:
            return {name: 1.0 / len(classes) for name in classes}
        if tuple(probabilities) == classes:
            return probabilities
        return {name: probabilities.get(name, 0.0) for name in classes}
