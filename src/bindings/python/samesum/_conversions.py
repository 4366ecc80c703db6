"""Arguments that the compiled module cannot use as they are."""

import operator
from typing import Any

import numpy as np
from numpy.typing import NDArray

AxisError = getattr(np, "exceptions", np).AxisError


def plain(operand: Any) -> NDArray[Any]:
    if isinstance(operand, np.ma.MaskedArray) and operand.mask.any():
        raise TypeError("only samesum.sum takes masked values, and only in a: use filled(0)")
    return np.asarray(operand)


def reals(*operands: Any) -> tuple[NDArray[Any], ...]:
    """Aligned arrays of the operands' common type, with the values that they had.

    As in NumPy, a Python number takes the precision of the arrays.
    """
    arrays = [plain(operand) for operand in operands]
    for array in arrays:
        if array.dtype.kind not in "biuf":
            raise TypeError(f"samesum sums float32 and float64, and not {array.dtype}")
    pairs = zip(arrays, operands, strict=True)
    types = [array.dtype for array, operand in pairs if type(operand) not in (bool, int, float)]
    if not any(dtype.kind == "f" for dtype in types):
        types = [array.dtype for array in arrays]
    common = np.result_type(*types).newbyteorder("=")
    if common not in (np.float32, np.float64):
        raise TypeError(f"samesum sums float32 and float64, and not {common}")
    return tuple(converted(array, common) for array in arrays)


def converted(array: NDArray[Any], dtype: np.dtype[Any]) -> NDArray[Any]:
    result: NDArray[Any] = np.require(array, dtype, "A")
    if array.dtype.kind in "iu" and array.itemsize == 8:
        large = np.abs(result) >= 2 ** (np.finfo(dtype).nmant + 1)
        if array[large].tolist() != result[large].tolist():
            raise TypeError(f"some of these integers are too large for {dtype} to hold exactly")
    return result


def flags(where: Any) -> NDArray[np.bool_]:
    array = plain(where)
    if array.dtype != np.bool_ and array.size > 0:
        raise TypeError(f"where must hold bool, and not {array.dtype}")
    return array.astype(np.bool_, copy=False)


def unmasked(a: Any, where: Any) -> tuple[Any, Any]:
    """The values of a masked array, and `where` without the places that are masked."""
    if a.mask is np.ma.nomask:
        return a.data, where
    return a.data, ~a.mask if where is None else ~a.mask & flags(where)


def indices(index: Any) -> NDArray[Any]:
    array = plain(index)
    if array.dtype.kind not in "iu" and array.size > 0:
        raise TypeError(f"indices must be integers, and not {array.dtype}")
    return np.require(array, array.dtype.newbyteorder("="), "A")


def axis_set(axis: Any, rank: int) -> int:
    """Bit i stands for axis i."""
    bits = 0
    for given in axis if isinstance(axis, tuple) else (axis,):
        if isinstance(given, bool):
            raise TypeError("an axis must be an integer, and not a bool")
        number = operator.index(given)
        if not -rank <= number < rank:
            raise AxisError(number, rank)
        if bits >> number % rank & 1:
            raise ValueError("an axis is given twice")
        bits |= 1 << number % rank
    return bits


def fortran_handle(comm: Any) -> int:
    from mpi4py import MPI

    if not isinstance(comm, MPI.Comm):
        raise TypeError(f"comm must be a communicator of mpi4py, and not {type(comm).__name__}")
    return int(comm.py2f())
