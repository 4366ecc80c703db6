"""Python, Fortran and the preloaded BLAS give the golden digests."""

import sys
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pytest
from conftest import PRELOAD, PROGRAMS, run

import samesum

# With their numbers in C and Fortran.
MODES: dict[samesum.Mode, int] = {"pairwise": 1, "kahan": 2, "double": 3, "exact": 0}


def scramble(z: Any) -> Any:
    z = (z ^ z >> np.uint64(30)) * np.uint64(0xBF58476D1CE4E5B9)
    z = (z ^ z >> np.uint64(27)) * np.uint64(0x94D049BB133111EB)
    return z ^ z >> np.uint64(31)


def digest(result: Any) -> str:
    """As docs/results.md defines it."""
    bits = np.ravel(result).view(f"u{result.itemsize}").astype(np.uint64)
    return f"{scramble(bits + scramble(np.arange(1, bits.size + 1, dtype=np.uint64))).sum():016x}"


@dataclass
class Problem:
    kernel: str
    stem: Path
    a: Any  # batch, m, k
    b: Any  # batch, k, n
    digests: dict[samesum.Mode, str]


@pytest.fixture(scope="module")
def problems(tmp_path_factory: pytest.TempPathFactory) -> list[Problem]:
    folder = tmp_path_factory.mktemp("golden")
    found = []
    for number, line in enumerate(run(PROGRAMS / "c_golden_test", folder).splitlines()):
        kernel, size, batch, m, n, *digests = line.split()
        stem = folder / str(number)
        a = np.fromfile(f"{stem}.a", f"f{size}").reshape(int(batch), int(m), -1)
        b = np.ones_like(a) if kernel == "sum" else np.fromfile(f"{stem}.b", a.dtype)
        b = b.reshape(int(batch), -1, int(n))
        found.append(Problem(kernel, stem, a, b, dict(zip(MODES, digests, strict=True))))
    assert {problem.kernel for problem in found} == {"sum", "dot", "matvec", "gemm"}
    return found


def by_python(kernel: str, a: Any, b: Any, mode: samesum.Mode) -> Any:
    if kernel == "sum":
        return samesum.sum(a, mode=mode)
    if kernel == "dot":
        return samesum.dot(a[0, 0], b[0, :, 0], mode=mode)
    if kernel == "matvec":
        return np.array([samesum.matmul(m, x[:, 0], mode=mode) for m, x in zip(a, b, strict=True)])
    return samesum.matmul(a, b, mode=mode)


@pytest.mark.parametrize("mode", MODES)
@pytest.mark.parametrize("order", ["C", "F"])
def test_python(problems: list[Problem], mode: samesum.Mode, order: Any) -> None:
    for p in problems:
        result = by_python(p.kernel, p.a.copy(order), p.b.copy(order), mode)
        assert digest(result) == p.digests[mode], p.stem


@pytest.mark.parametrize("mode", MODES)
def test_fortran(problems: list[Problem], mode: samesum.Mode) -> None:
    for p in problems:
        batch, m, k = p.a.shape
        sizes = (p.a.itemsize, MODES[mode], batch, m, p.b.shape[2], k)
        files = [f"{p.stem}.{end}" for end in ("a", "b", mode)]
        run(PROGRAMS / "fortran_products", p.kernel, *sizes, *files)
        assert digest(np.fromfile(files[2], p.a.dtype)) == p.digests[mode], p.stem


@pytest.mark.parametrize("mode", MODES)
def test_numpy_with_the_preloaded_blas(
    problems: list[Problem], mode: samesum.Mode, tmp_path: Path
) -> None:
    np.savez(tmp_path / "a.npz", *(p.a for p in problems))
    np.savez(tmp_path / "b.npz", *(p.b for p in problems))
    program = """import numpy as np
np.savez("c.npz", *map(np.matmul, np.load("a.npz").values(), np.load("b.npz").values()))"""
    run(sys.executable, "-c", program, cwd=tmp_path, LD_PRELOAD=PRELOAD, SAMESUM_MODE=mode)
    results = np.load(tmp_path / "c.npz").values()
    assert [digest(c) for c in results] == [p.digests[mode] for p in problems]
