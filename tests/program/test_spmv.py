"""Sparse matvec, against exact rationals, the plain loop and SciPy."""

from fractions import Fraction
from typing import Any

import numpy as np
import pytest
import scipy.io
import scipy.sparse
from conftest import REPRODUCIBLE, Bench
from numpy.typing import NDArray

FILES = "kernel: spmv | a: {file: a.mtx} | b: {file: x.npy} | repeats: 1"


def save(bench: Bench, a: Any, x: NDArray[np.float64]) -> None:
    scipy.io.mmwrite(bench.folder / "a.mtx", a, precision=17)
    np.save(bench.folder / "x.npy", x)


def uneven(bench: Bench) -> tuple[Any, NDArray[np.float64]]:
    """An oblong matrix with short rows, some empty ones, and a last one that is full."""
    random = np.random.default_rng(1)
    dense = random.normal(size=(40, 300)) * 2.0 ** random.integers(-8, 8, (40, 300))
    dense[:-1] *= random.random((39, 300)) < 0.03
    dense[[0, 7, 8]] = 0
    a, x = scipy.sparse.csr_matrix(dense), random.normal(size=300)
    save(bench, a, x)
    return a, x


def products(row: Any, x: NDArray[np.float64]) -> list[Fraction]:
    return [Fraction(v) * Fraction(x[j]) for j, v in zip(row.indices, row.data, strict=True)]


def pairwise(terms: list[Fraction]) -> float:
    """Leaves of 64 fused multiply-adds, merged by the binary tree."""
    nodes = [0.0] * max(1, -(-len(terms) // 64))
    for i, term in enumerate(terms):
        nodes[i // 64] = float(term + Fraction(nodes[i // 64]))
    while len(nodes) > 1:
        nodes = [sum(nodes[i : i + 2]) for i in range(0, len(nodes), 2)]
    return nodes[0]


def test_any_ranks_give_the_exact_result_and_the_order(bench: Bench) -> None:
    a, x = uneven(bench)
    runs = [bench.cases(f"{FILES} | sum: {REPRODUCIBLE}", ranks=ranks) for ranks in range(1, 8)]
    for cases in runs:
        assert list(cases[0]["result"]) == [pairwise(products(row, x)) for row in a]
        assert list(cases[3]["result"]) == [float(sum(products(row, x))) for row in a]
        for key in ("digest", "problem_digest", "condition"):
            assert [c[key] for c in cases] == pytest.approx([c[key] for c in runs[0]])
    facts = runs[0][0]
    assert [facts[key] for key in ("m", "n", "terms", "entries")] == [40, 300, 300, a.nnz]
    assert facts["condition"] == pytest.approx((abs(a) @ abs(x)).sum() / abs(a @ x).sum())


@pytest.mark.parametrize(("side", "ranks"), [(1, 2), (2, 0), (5, 7)])
def test_stencils_are_laplacians(bench: Bench, side: int, ranks: int) -> None:
    x = np.random.default_rng(2).integers(-9, 10, (side,) * 3).astype(float)
    np.save(bench.folder / "x.npy", x)
    points = np.indices(x.shape).reshape(3, -1)
    steps = abs(points[:, :, None] - points[:, None, :])
    modes = "[exact, naive, blas]" if "blas" in bench.run("info").stdout else "[exact, naive]"
    text = "kernel: spmv | a: {pattern: stencil, points: [7, 27]} | b: {file: x.npy}"
    for case in bench.cases(f"{text} | sum: {modes} | repeats: 1", ranks=ranks):
        count = 7 if case["data"].startswith("stencil(7)") else 27
        near = (steps.sum(axis=0) if count == 7 else steps.max(axis=0)) <= 1
        assert np.array_equal(case["result"], (count * np.eye(side**3) - near) @ x.ravel())
        assert (case["entries"], case["terms"]) == (near.sum(), near.sum(axis=1).max())


def test_every_format_gives_one_problem(bench: Bench) -> None:
    a, _ = uneven(bench)
    scipy.io.mmwrite(bench.folder / "turned.mtx", a.T, precision=17)
    scipy.io.mmwrite(bench.folder / "dense.mtx", a.toarray(), precision=17)
    scipy.io.savemat(bench.folder / "4.mat", {"a": a}, format="4")
    scipy.io.savemat(bench.folder / "5.mat", {"a": a})
    np.save(bench.folder / "a.npy", a.toarray())
    files = "[{file: [a.mtx, dense.mtx, 4.mat, 5.mat, a.npy]}, {file: turned.mtx, transpose: true}]"
    cases = bench.cases(f"kernel: spmv | a: {files} | sum: pairwise | repeats: 1")
    assert len(cases) == 6 and len({(c["digest"], c["problem_digest"]) for c in cases}) == 1


@pytest.mark.parametrize("kind", ["general", "symmetric", "skew-symmetric"])
def test_repeats_add_and_triangles_are_mirrored(bench: Bench, kind: str) -> None:
    (bench.folder / "a.mtx").write_text(
        f"%%MatrixMarket matrix coordinate real {kind}\n3 3 4\n3 1 2\n2 1 5\n3 1 7\n3 2 0\n"
    )
    x = np.array([1.0, 10, 100])
    np.save(bench.folder / "x.npy", x)
    a = scipy.io.mmread(bench.folder / "a.mtx").tocsr()
    (case,) = bench.cases(FILES)
    assert np.array_equal(case["result"], a @ x) and case["entries"] == a.nnz


def test_a_large_file_stays_sparse_and_is_judged(bench: Bench) -> None:
    size = 200_000
    a = scipy.sparse.diags([-1.0, 2.5, -1.0], [-1, 0, 1], (size, size))
    x = np.random.default_rng(3).normal(size=size)
    save(bench, a, x)
    np.save(bench.folder / "y.npy", a @ x)
    assert "y.npy: within rounding" in bench.output(FILES + " | judge: {file: y.npy}")
    (case,) = bench.cases(FILES)
    assert np.allclose(case["result"], a @ x, rtol=0, atol=1e-14) and case["peak_bytes"] < 2**30


def test_a_long_row_does_not_excuse_a_short_one(bench: Bench) -> None:
    a, x = uneven(bench)
    y = a @ x
    y[3] += 100 * 2.0**-53 * (abs(a) @ abs(x))[3]
    np.save(bench.folder / "y.npy", y)
    output = bench.output(FILES + " | judge: {file: y.npy}", status=1)
    assert "y.npy: wrong" in output and "1 wrong" in output


def test_causes_are_found_from_sparse_terms(bench: Bench) -> None:
    a, x = uneven(bench)
    np.save(bench.folder / "y.npy", a @ x.astype(np.float32).astype(float))
    np.save(bench.folder / "ones.npy", np.where(a.getnnz(axis=1) == 0, 1, a @ x))
    output = bench.output(FILES + " | judge: {file: [y.npy, ones.npy]}", status=1)
    assert "`b` passed through a float" in output and "ones.npy: wrong" in output


def test_compare_and_report_take_it(bench: Bench) -> None:
    deck = bench.deck("kernel: spmv | n: [0, 3, 6] | sum: [naive, exact] | repeats: 1")
    for ranks in (1, 3):
        bench.run(deck, "-o", f"{ranks}.h5", ranks=ranks)
    bench.run("compare", "1.h5", "3.h5")
    bench.run("report", "1.h5", "3.h5", "-o", "report.html")
    assert "stencil(7)" in (bench.folder / "report.html").read_text()


@pytest.mark.parametrize(
    ("text", "cause", "ranks"),
    [
        ("kernel: spmv | a: {file: bad.mtx}", "bad.mtx:3:3: '4' is not an integer from 1 to 3", 3),
        (FILES.replace("x.npy", "short.npy"), "the length of x is 300 from a (a.mtx, 40 x 300)", 3),
        ("kernel: spmv | b: {file: x.npy}", "is 343 from the stencil's cube of side 7", 0),
        (FILES + " | n: 7", "n is 7 from the deck, but 300", 0),
        ("kernel: spmv | a: {file: x.npy}", "needs `a` to be a matrix", 0),
        ("kernel: spmv | data: {file: a.mtx}", "the matrix goes under `a`", 0),
        ("kernel: spmv | a: normal | n: 3", "needs `a` to be a matrix", 0),
        ("kernel: spmv | a: {pattern: stencil, points: 9} | n: 3", "7 or 27 points, not 9", 0),
        ("kernel: matvec | a: stencil | n: 3", "only be the `a` of spmv", 0),
        ("kernel: spmv", "needs the size `n`", 0),
        ("kernel: spmv | n: 1e6", "side of the stencil's cube", 0),
        ("kernel: spmv | n: 3e4", "of memory", 2),
    ],
)
def test_bad_input(bench: Bench, text: str, cause: str, ranks: int) -> None:
    uneven(bench)
    np.save(bench.folder / "short.npy", np.ones(40))
    (bench.folder / "bad.mtx").write_text(
        "%%MatrixMarket matrix coordinate real general\n3 3 1\n1 4 1.5\n"
    )
    assert cause in bench.refusal(text, ranks=ranks)
