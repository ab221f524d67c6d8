"""Picks our joints out of each message by name, and joins messages that each carry a part."""

from dataclasses import dataclass
from math import nan

from ..sample import JointSample
from .clock import moment
from .reading import Unusable
from .values import Columns, check_names, columns_of, listing

_MAX_LAYOUTS = 1024


@dataclass(slots=True, eq=False)
class _Layout:
    """Where the joints of one list of names are among ours."""

    sources: tuple[int, ...]
    targets: tuple[int, ...]

    def pick(self, column: list[float]) -> list[float]:
        return [column[i] for i in self.sources] if column else column


class Assembly:
    """Gives the values of `joints`, in that order, each time all of them have been heard."""

    def __init__(self, joints: tuple[str, ...]) -> None:
        self.joints = joints
        self.missing: tuple[str, ...] = ()
        self._layouts: dict[tuple[str, ...], _Layout] = {}
        self._parts: dict[int, tuple[float, float, float]] = {}
        self._lead: JointSample | None = None
        self._waiting_since: dict[frozenset[str], float] = {}

    def new_stretch(self) -> None:
        """Forget the parts heard so far."""
        self._parts.clear()
        self._waiting_since.clear()

    def gather(
        self, sample: JointSample, names: tuple[str, ...], patience_s: float
    ) -> tuple[JointSample, Columns]:
        """The values, and the message that dates them. Raises `Unusable` until there are any."""
        if names == self.joints:
            return self._complete(sample, columns_of(sample, len(names)))
        layout = self._layouts.get(names) or self._lay_out(names)
        if not layout.sources:
            self._check_patience(sample, names, patience_s)
            raise Unusable("other_joints", self._absence(names), ignored=True)
        effort, position, velocity = map(layout.pick, columns_of(sample, len(names)))
        if len(effort) == len(self.joints):
            return self._complete(sample, (effort, position, velocity))

        absent = [nan] * len(effort)
        values = zip(effort, position or absent, velocity or absent, strict=True)
        self._parts.update(zip(layout.targets, values, strict=True))
        # Publishers' clocks may differ, so it is always the same part that dates the whole.
        if layout.targets[0] == 0:
            self._lead = sample
        if len(self._parts) < len(self.joints) or self._lead is None:
            self._check_patience(sample, names, patience_s)
            raise Unusable("part", self._absence(names), ignored=True)
        rows = [self._parts[i] for i in range(len(self.joints))]
        effort, position, velocity = map(list, zip(*rows, strict=True))
        return self._complete(self._lead, (effort, position, velocity))

    def _complete(self, sample: JointSample, columns: Columns) -> tuple[JointSample, Columns]:
        if self._waiting_since or self._parts:
            self.new_stretch()
        self.missing = ()
        return sample, columns

    def _lay_out(self, names: tuple[str, ...]) -> _Layout:
        places = {name: i for i, name in enumerate(names)}
        # A spreadsheet may have changed the letter case of a recording's header.
        folded = {str(name).lower(): i for name, i in places.items() if name not in self.joints}
        places.update(
            (joint, folded[joint.lower()])
            for joint in self.joints
            if joint not in places and joint.lower() in folded
        )
        targets = tuple(i for i, joint in enumerate(self.joints) if joint in places)
        if targets or not any(names):
            check_names(names)
        if len(self._layouts) >= _MAX_LAYOUTS:
            self._layouts.clear()
            self._waiting_since.clear()
        layout = _Layout(tuple(places[self.joints[i]] for i in targets), targets)
        self._layouts[names] = layout
        return layout

    def _check_patience(self, sample: JointSample, names: tuple[str, ...], limit_s: float) -> None:
        """Other messages must not keep an old answer alive when ours have stopped."""
        now = moment(sample.time, sample.receipt_time)
        if now is None:
            return
        since = self._waiting_since.setdefault(frozenset(names), now)
        if abs(now - since) > limit_s:
            self.missing = self._unheard()
            raise Unusable("missing_joints", self._absence(names))

    def _unheard(self) -> tuple[str, ...]:
        return tuple(joint for i, joint in enumerate(self.joints) if i not in self._parts)

    def _absence(self, names: tuple[str, ...]) -> str:
        return (
            f"the input names {listing(names)} but not {listing(self._unheard())}; "
            "check the topic, and that the model and the joints parameter are this robot's"
        )
