"""A bag as a recording: its joint topic, with the labels, payloads and expectations beside it."""

from bisect import bisect_right
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import lru_cache
from math import inf, nan
from operator import itemgetter
from pathlib import Path
from typing import Any

from ...estimator.errors import InputError
from ...estimator.labels import canonical
from ...estimator.sample import EXPECTATION_LAPSES_S, JointSample
from ...wire.reading import NANOSECONDS, sample_of
from ..labelling import LabelReader
from ..recording import Labelled, Recording, Topic, warn_once
from ..topics import joint_topic, named_topic
from .decoding import BOOL, JOINT_STATE, STRING, Decoder
from .storage import Storage

_Decode = Callable[[bytes, str], Any]


@dataclass(frozen=True)
class _Timeline:
    """A value that holds from each time until the next."""

    times_ns: list[int]
    values: list[Any]

    def at(self, time_ns: int) -> Any:
        i = bisect_right(self.times_ns, time_ns)
        return self.values[i - 1] if i else None

    def steady(self, time_ns: int) -> tuple[float, float]:
        """From when, and until when, the value at this time holds."""
        times, i = self.times_ns, bisect_right(self.times_ns, time_ns)
        return times[i - 1] if i else -inf, times[i] if i < len(times) else inf


def open_bag(path: Path, topic: str | None, label_topic: str | None, own_labels: bool) -> Recording:
    """Choose the topics, and read the labels and payloads; joint states stream later."""
    warnings: list[str] = []
    storage = Storage(path, warnings)
    counts = storage.counts
    topics = tuple(Topic(name, _ros2_name(kind), n) for (name, kind), n in sorted(counts.items()))
    choices = [t.name for t in topics if t.type == JOINT_STATE]
    if not choices:
        found = ", ".join(f"{t.name} ({t.type})" for t in topics[:20]) or "no messages"
        damage = ", and is cut off or damaged" if warnings else ""
        raise InputError(f"{path}: no sensor_msgs/JointState topic; the bag has {found}{damage}")
    joints = joint_topic(path, topic, choices, warnings)

    strings = [t.name for t in topics if t.type == STRING]
    label_topic = _label_topic(path, label_topic, strings, warnings) if own_labels else None
    payload_topic = _side_topic(path, "payload", joints, strings, warnings)
    bools = [t.name for t in topics if t.type == BOOL]
    expect_topic = _side_topic(path, "expect_contact", joints, bools, warnings)
    decoder = Decoder(storage.is_ros1)
    decode = lru_cache(maxsize=64)(decoder.message)  # A label may be repeated with every sample.
    changes = _changes(path, storage, decode, frozenset(filter(None, (label_topic, payload_topic))))
    reader = LabelReader()
    labels = _timeline(
        changes.get(label_topic, []), lambda t: reader.read(t, f"{path}: {label_topic}")
    )
    payloads = _timeline(changes.get(payload_topic, []), lambda text: canonical(text.strip()))
    expectations = _expectations(storage, decode, expect_topic)
    timelines = labels, payloads, expectations

    def read() -> Iterator[Labelled]:
        since_ns = until_ns = 0.0
        for _, _, receipt_ns, data in storage.messages(frozenset([joints])):
            if not since_ns <= receipt_ns < until_ns:
                label, payload, expected = (one.at(receipt_ns) for one in timelines)
                starts, ends = zip(*(one.steady(receipt_ns) for one in timelines), strict=True)
                since_ns, until_ns = max(starts), min(ends)
            receipt = receipt_ns / NANOSECONDS
            if message := decoder.joint_state(data):
                yield sample_of(message, receipt, payload, expected), label
            else:
                warn_once(warnings, f"{path}: {joints} has messages that cannot be decoded")
                yield JointSample(nan, (), (), receipt_time=receipt), None

    count = sum(t.count for t in topics if t.name == joints)
    return Recording(path, read, joints, count, bool(reader.classes), warnings, topics)


def _ros2_name(kind: str) -> str:
    return kind.replace("/", "/msg/") if kind.count("/") == 1 else kind


def _label_topic(
    path: Path, wanted: str | None, strings: list[str], warnings: list[str]
) -> str | None:
    if wanted is not None:
        return named_topic(path, wanted, strings, "std_msgs/String")
    # Not just any */label: the node's own output is one, and would always agree with it.
    obvious = [name for name in strings if name.strip("/") in ("label", "labels")]
    if len(obvious) != 1:
        return None
    warnings.append(f"{path}: taking the true labels from {obvious[0]}")
    return obvious[0]


def _side_topic(
    path: Path, ending: str, joints: str, names: list[str], warnings: list[str]
) -> str | None:
    choices = [name for name in names if name.rpartition("/")[2] == ending]
    namespace = joints.rpartition("/")[0] + "/"
    ours = choices if len(choices) == 1 else [n for n in choices if n.startswith(namespace)]
    if len(ours) == 1:
        return ours[0]
    if choices:
        warnings.append(f"{path}: using no {ending}; it could be any of {', '.join(choices)}")
    return None


def _changes(
    path: Path, storage: Storage, decode: _Decode, topics: frozenset[str]
) -> dict[str | None, list[tuple[int, str]]]:
    """Only changes are kept, since a label may be repeated with every sample."""
    changes: dict[str | None, list[tuple[int, str]]] = {name: [] for name in topics}
    for name, _, receipt_ns, data in storage.messages(topics) if topics else ():
        message = decode(data, STRING)
        if message is None:
            raise InputError(f"{path}: {name}: a message cannot be decoded")
        if not changes[name] or changes[name][-1][1] != message.data:
            changes[name].append((receipt_ns, message.data))
    return changes


def _expectations(storage: Storage, decode: _Decode, topic: str | None) -> _Timeline:
    """Each true holds until the next message, or until it lapses as in the node."""
    spans: list[list[int]] = []
    for _, _, receipt_ns, data in storage.messages(frozenset([topic])) if topic else ():
        expected = getattr(decode(data, BOOL), "data", False)
        until_ns = receipt_ns + round(expected * EXPECTATION_LAPSES_S * NANOSECONDS)
        if spans and receipt_ns <= spans[-1][1]:
            spans[-1][1] = until_ns
        elif expected:
            spans.append([receipt_ns, until_ns])
    return _Timeline([time for span in spans for time in span], [True, False] * len(spans))


def _timeline(changes: list[tuple[int, str]], clean: Callable[[str], str | None]) -> _Timeline:
    ordered = sorted(changes, key=itemgetter(0))  # They are not, if the clock was set back.
    return _Timeline([time for time, _ in ordered], [clean(text) for _, text in ordered])
