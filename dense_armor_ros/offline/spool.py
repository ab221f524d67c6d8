"""Rows of numbers kept on disk, so that memory does not grow with a recording."""

import os
import shutil
import tempfile
import weakref
from collections.abc import Iterator
from typing import IO, Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

Rows = NDArray[Any]

_BLOCK = 2048


class Spool:
    """Forked processes may read it at the same time, and a pickle of it can be loaded once."""

    def __init__(self, dtype: DTypeLike, file: IO[bytes] | None = None) -> None:
        self.dtype = np.dtype(dtype)
        self._file = file or tempfile.TemporaryFile()  # noqa: SIM115 (it lives as long as we do)
        weakref.finalize(self, self._file.close)

    def __len__(self) -> int:
        return os.fstat(self._file.fileno()).st_size // self.dtype.itemsize

    def extend(self, rows: Rows) -> None:
        self._file.seek(0, os.SEEK_END)
        self._file.write(rows.tobytes())
        self._file.flush()

    def blocks(self) -> Iterator[Rows]:
        """All rows, a few at a time."""
        size = self.dtype.itemsize
        for start in range(0, len(self), _BLOCK):
            data = os.pread(self._file.fileno(), _BLOCK * size, start * size)
            yield np.frombuffer(bytearray(data), self.dtype)

    def mapped(self) -> Rows:
        """All rows at once."""
        if not len(self):
            return np.zeros(0, self.dtype)
        return np.asarray(np.memmap(self._file, self.dtype, mode="r"))

    def __reduce__(self) -> tuple[Any, ...]:
        with tempfile.NamedTemporaryFile(delete=False) as copy:
            self._file.seek(0)
            shutil.copyfileobj(self._file, copy)
        return _take_over, (self.dtype, copy.name)


def _take_over(dtype: DTypeLike, path: str) -> Spool:
    spool = Spool(dtype, open(path, "r+b"))  # noqa: SIM115
    os.unlink(path)
    return spool
