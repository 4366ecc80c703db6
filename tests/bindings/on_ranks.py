"""Under mpiexec: each call with comm gives the bits of one process, and mistakes reach all."""

import numpy as np
import pytest
from conftest import wide
from mpi4py import MPI

import samesum

comm = MPI.COMM_WORLD
whole = wide((37, 2, 512))
mine = np.array_split(whole, comm.size)[comm.rank]
is_last = comm.rank == comm.size - 1

modes: list[samesum.Mode] = ["exact", "pairwise", "kahan", "double"]
for mode in modes:
    assert samesum.sum(mine, mode=mode, comm=comm) == samesum.sum(whole, mode=mode)
    assert samesum.norm(mine, mode=mode, comm=comm) == samesum.norm(whole, mode=mode)
    x, y = mine.ravel(), whole.ravel()
    assert samesum.dot(x, x, mode=mode, comm=comm) == samesum.dot(y, y, mode=mode)
    with pytest.raises(TypeError if is_last else ValueError, match="complex"):
        samesum.sum(mine * 1j if is_last else mine, mode=mode, comm=comm)

for axis in ((0,), (0, 2)):
    sums = samesum.sum(mine, axis, weights=mine, where=mine > 0, comm=comm)
    assert np.array_equal(sums, samesum.sum(whole, axis, weights=whole, where=whole > 0))

masked = np.ma.masked_invalid([1.0, np.nan])  # type: ignore[no-untyped-call]
with pytest.raises(ValueError, match="broadcast"):
    samesum.sum(masked, where=[True] * (3 if is_last else 2), comm=comm)
with pytest.raises(ValueError, match="only in the exact mode"):
    samesum.sum(mine, 0, mode="kahan", comm=comm)
with pytest.raises(ValueError, match="comm is null"):
    samesum.sum(mine, comm=MPI.COMM_NULL)
if comm.size > 1:
    with pytest.raises(ValueError, match="ranks differ"):
        samesum.sum(np.ones((2, 2048 if is_last else 1024)), 0, comm=comm)
print("agreed")
