"""Sparse matvec and scatter-add."""

import operator
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from samesum import _conversions, _native
from samesum._types import Mode


def scatter_add(index: ArrayLike, values: ArrayLike, size: int) -> NDArray[Any]:
    """`size` sums, where number i is that of the values whose index is i, rounded once."""
    return _native.scatter_add(_conversions.indices(index), values, operator.index(size))


def compressed_rows(matrix: Any) -> tuple[Any, Any, Any]:
    """Row starts, columns and values. SciPy would add a COO matrix's duplicates, and round them."""
    if matrix.format != "coo":
        rows = matrix.tocsr()
        return rows.indptr, rows.indices, rows.data
    order = np.argsort(matrix.row, kind="stable")
    starts = np.searchsorted(matrix.row[order], np.arange(matrix.shape[0] + 1))
    return starts, matrix.col[order], matrix.data[order]


class SparseMatrix:
    """A packed copy of one of SciPy's sparse matrices or arrays, in any format.

    `a @ x` multiplies a vector in the given mode. Entries that share a place are separate terms.
    """

    def __init__(self, matrix: Any, *, mode: Mode = "exact") -> None:
        if not hasattr(matrix, "tocsr") or len(matrix.shape) != 2:
            raise TypeError(
                f"SparseMatrix takes a matrix of scipy.sparse, and not {type(matrix).__name__}"
            )
        starts, columns, values = compressed_rows(matrix)
        (values,) = _conversions.reals(values)
        self.shape: tuple[int, int] = matrix.shape
        self.dtype: np.dtype[Any] = values.dtype
        self.mode = mode
        self._plan = _native.SparseMatrix(
            self.shape[1], _conversions.indices(starts), _conversions.indices(columns), values
        )

    def matvec(self, x: ArrayLike) -> NDArray[Any]:
        """With `shape` and `dtype`, this makes it an operator for scipy.sparse.linalg."""
        if isinstance(x, np.ndarray) and x.shape[1:] == (1,):  # SciPy's solvers pass columns too.
            return self.matvec(np.asarray(x)[:, 0])[:, np.newaxis]
        product = self._plan.matvec(x, self.mode)
        if product is not None:
            return product
        vector, _ = _conversions.reals(x, np.empty(0, self.dtype))
        product = self._plan.matvec(vector, self.mode)
        if product is None:
            raise TypeError(
                f"the matrix holds {self.dtype}, and x needs {vector.dtype}: convert one"
            )
        return product

    __matmul__ = matvec
