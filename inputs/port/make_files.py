"""Makes the tutorial's files, imitating what each of the three programs would have saved."""

from pathlib import Path

import numpy as np
import scipy.io

folder = Path(__file__).parent
random = np.random.default_rng(1)
a = random.normal(size=(40, 100)).astype(np.float32)
x = random.normal(size=(100, 1)).astype(np.float32)
scipy.io.savemat(folder / "problem.mat", {"A": a, "x": x})

# Five digits, as `format short` shows.
np.savetxt(folder / "matlab.csv", a.astype(float) @ x, "%.5g", header="y", comments="")

# A loop in floats, from left to right.
np.save(folder / "c.npy", np.cumsum(a * x.T, axis=1)[:, -1])

# A tree of sums, launched as 40 / 32 blocks of 32 threads, which rounds down to one block.
gpu = np.sum(a * x.T, axis=1)
gpu[32:] = 0
np.save(folder / "gpu.npy", gpu)
