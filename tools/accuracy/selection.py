"""Which rows there are, and which of them a run measures."""

from collections.abc import Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase
from pathlib import Path

from .cache import CHECKOUT
from .real import real_rows
from .rows import GROUPS, Row
from .simulated import FULL, QUICK, simulated_rows

DATA = CHECKOUT.parent / "shared/data"
QUICK_ROWS = (
    *("panda/program", "ur5/planner", "z1/teleop", "ur5/policy"),
    *("late/streamed/10ms", "sister/ur5/planner"),
    *("ur10_forearm", "ur10e_programs", "baxter_pnp", "franka_touch/no_labels", "lwr_p2p"),
)


@dataclass(frozen=True)
class Selection:
    seed: int = 0
    quick: bool = False
    only: Sequence[str] = ()
    """Patterns for a row's name or group. Without any, `quick` has few rows."""
    data: Path = DATA

    def rows(self) -> list[Row]:
        """Raises `LookupError` for a pattern that matches nothing."""
        rows = [*simulated_rows(self.seed, QUICK if self.quick else FULL), *real_rows(self.data)]
        rows.sort(key=lambda row: GROUPS.index(row.group))
        for pattern in self.only:
            if not any(_matches(row, pattern) for row in rows):
                names = ", ".join(row.name for row in rows)
                raise LookupError(f"no row matches {pattern!r}; there are {names}")
        patterns = self.only or (QUICK_ROWS if self.quick else ["*"])
        return [row for row in rows if any(_matches(row, pattern) for pattern in patterns)]


def row_named(name: str, seed: int = 0, quick: bool = False, data: Path = DATA) -> Row:
    (row,) = Selection(seed, quick, [name], data).rows()
    return row


def _matches(row: Row, pattern: str) -> bool:
    return pattern == row.group or fnmatchcase(row.name, pattern)
