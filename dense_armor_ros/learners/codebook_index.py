"""Approximate nearest neighbours through a codebook."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .base import Array, Learner, Sample, read_rows, require
from .codebook_search import nearest_rows
from .neural_gas import NeuralGas

Indices = NDArray[np.intp]


class CodebookIndex(Learner):
    """Files each vector under its nearest prototype, and searches only the nearest cells.

    Vectors are numbered in the order added, and all are kept. The prototypes are copied at the
    first `add`, so the gas may go on learning without misplacing anything.

    Args:
        gas: The codebook whose prototypes are the cells.

    >>> points = np.arange(100.0)[:, None]
    >>> index = CodebookIndex(NeuralGas(n_prototypes=5).fit(points))
    >>> index.add(points)
    >>> index.search([41.75], k=2, n_cells=2)
    (array([42, 41]), array([0.25, 0.75]))

    Sivic and Zisserman (2003), Video Google: a text retrieval approach to object matching in
    videos.
    """

    def __init__(self, gas: NeuralGas) -> None:
        super().__init__()
        self.gas = gas
        self._centres = np.zeros((0, 0))
        self._vectors: list[Array] = []
        self._numbers: list[Indices] = []

    def __len__(self) -> int:
        return sum(map(len, self._numbers))

    def add(self, X: ArrayLike) -> None:
        """Store the rows of `X`."""
        require(len(self.gas.prototypes) > 0, "the codebook has not learned anything yet")
        rows = read_rows(X, self.n_features or self.gas.n_features)
        if not self.n_features:
            self.n_features, self.feature_names = self.gas.n_features, self.gas.feature_names
            self._centres = self.gas.prototypes.copy()
            self._vectors = [np.zeros((0, self.n_features)) for _ in self._centres]
            self._numbers = [np.zeros(0, dtype=np.intp) for _ in self._centres]
        first, cells = len(self), nearest_rows(rows, self._centres)
        for cell in set(cells.tolist()):
            members = np.flatnonzero(cells == cell)
            self._vectors[cell] = np.concatenate([self._vectors[cell], rows[members]])
            self._numbers[cell] = np.concatenate([self._numbers[cell], first + members])

    def search(self, x: Sample, k: int = 10, n_cells: int = 20) -> tuple[Indices, Array]:
        """The numbers and distances of up to `k` vectors near `x`, nearest first."""
        require(k >= 1, "k must be at least 1")
        vector = self._read(x)
        cells = self._nearest_cells(vector, n_cells)
        if not cells:
            return np.zeros(0, dtype=np.intp), np.zeros(0)
        gaps = np.concatenate([self._vectors[cell] for cell in cells]) - vector
        numbers = np.concatenate([self._numbers[cell] for cell in cells])
        squared = np.einsum("ij,ij->i", gaps, gaps)
        best = np.argpartition(squared, k)[:k] if k < len(squared) else np.arange(len(squared))
        best = best[np.lexsort((numbers[best], squared[best]))]
        return numbers[best], np.sqrt(squared[best])

    def compared(self, x: Sample, n_cells: int = 20) -> int:
        """How many stored vectors `search` compares with `x`."""
        return sum(len(self._numbers[cell]) for cell in self._nearest_cells(self._read(x), n_cells))

    def _nearest_cells(self, vector: Array, n_cells: int) -> list[int]:
        require(n_cells >= 1, "n_cells must be at least 1")
        if not self.n_features:
            return []
        gaps = self._centres - vector
        return np.einsum("ij,ij->i", gaps, gaps).argsort(kind="stable")[:n_cells].tolist()
