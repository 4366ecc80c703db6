"""Sums, dot products and matrix products with the same bits everywhere.

In the default mode, "exact", each result is the true one, rounded once. "pairwise", "kahan" and
"double" also give the same bits on any machine, threads and ranks. "naive" does not.

With `comm`, a communicator of mpi4py, every rank passes its piece and gets the result of the whole.
"""

from typing import Any, overload

import numpy as np
from numpy.typing import ArrayLike

from samesum import _native
from samesum._sparse import SparseMatrix, scatter_add
from samesum._types import Axis, Mode

__all__ = [
    "Mode",
    "SparseMatrix",
    "dot",
    "matmul",
    "norm",
    "scatter_add",
    "set_threads",
    "sum",
    "threads",
]
__version__ = _native.version


@overload
def sum(
    a: ArrayLike,
    axis: None = None,
    *,
    weights: ArrayLike | None = None,
    where: ArrayLike | None = None,
    mode: Mode = "exact",
    comm: Any = None,
) -> "np.floating[Any]": ...
@overload
def sum(
    a: ArrayLike,
    axis: Axis,
    *,
    weights: ArrayLike | None = None,
    where: ArrayLike | None = None,
    mode: Mode = "exact",
    comm: Any = None,
) -> Any: ...
def sum(
    a: ArrayLike,
    axis: Axis | None = None,
    *,
    weights: ArrayLike | None = None,
    where: ArrayLike | None = None,
    mode: Mode = "exact",
    comm: Any = None,
) -> Any:
    """The sum of a * weights along the given axes, or all, with no product rounded.

    A term counts as zero where `where` is false or `a` is masked, even if it is NaN.
    """
    return _native.sum(a, axis, weights, where, mode, comm)


def dot(
    x: ArrayLike, y: ArrayLike, *, mode: Mode = "exact", comm: Any = None
) -> "np.floating[Any]":
    """The dot product of two vectors."""
    return _native.dot(x, y, mode, comm)


def norm(x: ArrayLike, *, mode: Mode = "exact", comm: Any = None) -> "np.floating[Any]":
    """The Euclidean norm of all the elements. It overflows only if the norm itself does."""
    return _native.norm(x, mode, comm)


def matmul(a: ArrayLike, b: ArrayLike, *, mode: Mode = "exact") -> Any:
    """a @ b, with NumPy's rules for vectors and for stacks of matrices."""
    return _native.matmul(a, b, mode)


def threads() -> int:
    """The most threads that a call uses."""
    return _native.threads()


def set_threads(count: int) -> None:
    """Sets that for the whole process. Zero restores the default."""
    if count < 0:
        raise ValueError("samesum.set_threads: count is negative")
    _native.set_threads(count)
