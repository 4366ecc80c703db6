"""Blocks past the 2 GiB that a 32-bit count of bytes can hold."""

import os
from pathlib import Path

import h5py
import pytest
from conftest import Bench

GIB = 2**30


def available() -> int:
    lines = Path("/proc/meminfo").read_text().splitlines()
    return next(int(line.split()[1]) * 1024 for line in lines if line.startswith("MemAvailable"))


pytestmark = pytest.mark.skipif(
    available() < 12 * GIB or "SAMESUM_QUICK" in os.environ,
    reason="needs 12 GiB of memory, and no SAMESUM_QUICK",
)
QUICKLY = "sum: pairwise | repeats: 1 | verify: false"


@pytest.mark.parametrize("rows", [2**28 - 1, 2**28 + 1])
def test_matvec_operand_and_result(bench: Bench, rows: int) -> None:
    bench.output(f"kernel: matvec | m: {rows} | a: index | b: {{values: [3]}} | {QUICKLY}")
    with h5py.File(bench.folder / "out.h5") as file:
        assert file["cases/000000/result"][-1] == 3 * (rows - 1)
    (bench.folder / "out.h5").unlink()


def test_each_rank_writes_a_gemm_block(bench: Bench) -> None:
    m, n = 2**15 + 2, 2**14
    bench.output(f"kernel: gemm | m: {m} | n: {n} | k: 1 | data: index | {QUICKLY}", ranks=2)
    with h5py.File(bench.folder / "out.h5") as file:
        result = file["cases/000000/result"]
        for row in (m // 2 - 1, m // 2, m - 1):
            assert result[row, -1] == row * (n - 1)
    (bench.folder / "out.h5").unlink()
