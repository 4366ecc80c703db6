"""Programs that know nothing of samesum, with libsamesum_preload.so."""

import sys
from pathlib import Path
from typing import Any

import numpy as np
import pytest
from conftest import PRELOAD, fractions, run, wide

import samesum

NETLIB = next((path.parent for path in Path("/usr/lib").glob("*/blas/xblat1d")), None)
ROUTINES = {1: ["dot", "nrm2", "asum"], 2: ["gemv"], 3: ["gemm", "syrk"]}


@pytest.mark.skipif(NETLIB is None, reason="needs libblas-test")
@pytest.mark.parametrize("interface", ["fortran", "cblas"])
@pytest.mark.parametrize("precision", "sd")
@pytest.mark.parametrize("level", ROUTINES)
def test_netlibs_testers(interface: str, precision: str, level: int, tmp_path: Path) -> None:
    assert NETLIB is not None
    names = [precision + routine for routine in ROUTINES[level]]
    if interface == "fortran":
        program, deck = f"xblat{level}{precision}", f"{precision}blat{level}.in"
        symbols = [name + "_" for name in names]
    else:
        program, deck = f"x{precision}cblat{level}", f"{precision}in{level}"
        symbols = ["cblas_" + name for name in names]
    # The testers need the reference BLAS for the routines that stay with it.
    output = run(
        NETLIB / program,
        cwd=tmp_path,
        stdin=(NETLIB / deck).read_text() if level > 1 else "",
        LD_LIBRARY_PATH=str(NETLIB),
        LD_PRELOAD=PRELOAD,
        SAMESUM_TRACE="1",
    )
    (trace,) = [line for line in output.splitlines() if line.startswith("samesum: ")]
    assert all(symbol in trace for symbol in symbols)
    report = (output + "".join(path.read_text() for path in tmp_path.glob("*.out"))).upper()
    assert not any(word in report for word in ("FAIL", "*****", "SUSPECT", "ABANDONED")), report
    assert report.count("PASS") >= 10


PRODUCTS = """import numpy as np
a, x, y = np.load("in.npz").values()
np.savez("out.npz", x @ y, a @ x[:300], a @ a, a @ a.T, a.T @ a)"""


@pytest.mark.parametrize("threads", "1235")
def test_numpy_gets_the_true_products_on_any_threads(threads: str, tmp_path: Path) -> None:
    a, (x, y) = wide((300, 300)), wide((2, 200_000))
    np.savez(tmp_path / "in.npz", a, x, y)
    variables: dict[str, Any] = {
        "LD_PRELOAD": PRELOAD,
        "SAMESUM_TRACE": "1",
        "OMP_NUM_THREADS": threads,
    }
    trace = run(sys.executable, "-c", PRODUCTS, cwd=tmp_path, **variables)
    assert "1 cblas_dgemm, 1 cblas_dgemv, 2 cblas_dsyrk" in trace
    pairs = [(x, y), (a, x[:300]), (a, a), (a, a.T), (a.T, a)]
    for result, pair in zip(np.load(tmp_path / "out.npz").values(), pairs, strict=True):
        assert np.array_equal(result, samesum.matmul(*pair))


def test_syrk_leaves_the_other_triangle_and_asum_is_exact() -> None:
    x = wide(1000)
    program = f"""import numpy as np
from scipy.linalg import blas
for lower in (0, 1):
    c = blas.dsyrk(2, np.ones((333, 3)), 1, np.full((333, 333), 7.0), lower=lower)
    assert np.array_equal(c if lower else c.T, 7 + 6 * np.tri(333))
assert blas.dasum({x.tolist()}) == {float(abs(fractions(x)).sum())}"""
    trace = run(sys.executable, "-c", program, LD_PRELOAD=PRELOAD, SAMESUM_TRACE="1")
    assert "1 dasum_, 2 dsyrk_" in trace


def test_an_unknown_mode_stops_only_a_program_that_calls() -> None:
    assert run("true", LD_PRELOAD=PRELOAD, SAMESUM_MODE="fast") == ""
    program = "import numpy as np; np.ones(9) @ np.ones(9)"
    message = run(sys.executable, "-c", program, status=1, LD_PRELOAD=PRELOAD, SAMESUM_MODE="fast")
    assert message.startswith("SAMESUM_MODE: there is no mode 'fast'")


def test_nothing_else_is_overridden() -> None:
    exported = run("nm", "--dynamic", "--defined-only", "--just-symbols", PRELOAD).split()
    names = [p + routine for p in "sd" for level in ROUTINES.values() for routine in level]
    assert sorted(exported) == sorted([n + "_" for n in names] + ["cblas_" + n for n in names])
