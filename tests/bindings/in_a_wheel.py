"""For scripts/check-toolchain wheel: the package is whole, stands alone, and works."""

import math
import sys
from pathlib import Path

import numpy as np

import samesum

package = Path(samesum.__file__).parent
assert package.is_relative_to(sys.prefix)
assert (package / "py.typed").exists()
loaded = [line.split()[-1] for line in Path("/proc/self/maps").read_text().splitlines()]
assert {Path(path).parent for path in loaded if "libsamesum" in path} == {package}

a = np.random.default_rng(1).standard_normal((300, 1000))
assert samesum.sum(a.T) == math.fsum(a.ravel())
assert samesum.sum(a, 1).tolist() == [math.fsum(row) for row in a]
assert samesum.matmul(a, np.ones((1000, 2), int))[:, 1].tolist() == [math.fsum(row) for row in a]
assert samesum.sum(np.array([1, 2.0**-24, 2.0**-60], ">f4")) == np.float32(1 + 2.0**-23)
assert samesum.scatter_add([1, 1, 1], [1e16, 1, -1e16], 2).tolist() == [0, 1]
