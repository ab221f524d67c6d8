"""What every kind of recording offers."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from pathlib import Path

from ..estimator.sample import JointSample

Labelled = tuple[JointSample, str | None]


@dataclass(frozen=True)
class Topic:
    """One topic of a bag."""

    name: str
    type: str
    count: int


@dataclass(frozen=True)
class Recording:
    """Samples with their true labels. Each iteration streams them from the file again."""

    path: Path
    read: Callable[[], Iterator[Labelled]] = field(repr=False)
    topic: str | None = None
    count: int | None = None
    """The number of samples, where it is known without reading them."""
    labelled: bool = False
    warnings: list[str] = field(default_factory=list)
    """May grow while reading."""
    topics: tuple[Topic, ...] = ()

    def __iter__(self) -> Iterator[Labelled]:
        return self.read()


def warn_once(warnings: list[str], message: str) -> None:
    """Add a warning, unless an earlier pass over the file already has."""
    if message not in warnings:
        warnings.append(message)
