"""One table of false stops, touches, delays and clamps: `make accuracy`. See docs/simulation.md.

To look into a row:

    row = row_named("ur5/planner")
    estimator = trained(row, urdf=True)
    for sample, label in row.tests()["touched"]: ...
"""

from .measuring import trained
from .rows import Row
from .selection import row_named

__all__ = ["Row", "row_named", "trained"]
