"""Progress bars, shown on a terminal only, and by no worker process."""

import multiprocessing
import sys
from collections.abc import Iterable
from typing import TypeVar

T = TypeVar("T")


def progress(items: Iterable[T], description: str, unit: str = "samples") -> Iterable[T]:
    """`items`, drawing a bar on standard error as they are used. A recording knows its `count`."""
    if not sys.stderr.isatty() or multiprocessing.parent_process():
        return items
    from tqdm import tqdm

    count = getattr(items, "count", None)
    total = count if isinstance(count, int) else None
    return tqdm(items, description, total, leave=False, unit=f" {unit}", dynamic_ncols=True)
