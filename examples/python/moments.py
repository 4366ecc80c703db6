"""The mean and variance of samples that the ranks share, with the same bits on any number of them.

mpiexec -n 3 python3 examples/python/moments.py
"""

import numpy as np
from mpi4py import MPI

import samesum

comm = MPI.COMM_WORLD
samples = np.random.default_rng(1).normal(1e6, 1, (100_000, 3))
mine = np.array_split(samples, comm.size)[comm.rank]

mean = samesum.sum(mine, axis=0, comm=comm) / len(samples)
offsets = mine - mean
variance = samesum.sum(offsets, axis=0, weights=offsets, comm=comm) / len(samples)

if comm.rank == 0:
    print("mean    ", mean.tolist())
    print("variance", variance.tolist())
