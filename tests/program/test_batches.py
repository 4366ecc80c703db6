"""A batch times one matrix or vector, against NumPy on whole numbers, where it is exact."""

import numpy as np
import pytest
import scipy.io
from conftest import REPRODUCIBLE, Bench
from numpy.typing import NDArray

Shape = tuple[int, ...]
FILES = "a: {file: a.npy} | b: {file: b.npy}"


def save_operands(bench: Bench, *shapes: Shape) -> list[NDArray[np.float64]]:
    random = np.random.default_rng(1)
    operands = [random.integers(-9, 10, shape).astype(float) for shape in shapes]
    for name, operand in zip("ab", operands, strict=True):
        np.save(bench.folder / f"{name}.npy", operand)
    return operands


# Two ranks have items to themselves, and four work together on each.
@pytest.mark.parametrize(
    ("kernel", "of_a", "of_b"),
    [
        ("gemm", (3, 8, 70), (70, 5)),
        ("gemm", (8, 70), (3, 70, 5)),
        ("matvec", (3, 2, 20000), (20000,)),
        ("matvec", (9, 70), (3, 70)),
    ],
)
def test_ranks_agree_with_numpy(bench: Bench, kernel: str, of_a: Shape, of_b: Shape) -> None:
    a, b = save_operands(bench, of_a, of_b)
    expected = a @ b if kernel == "gemm" else (a @ b[..., None])[..., 0]
    baselines = ", naive, blas]" if "blas" in bench.run("info").stdout else ", naive]"
    modes = REPRODUCIBLE.replace("]", baselines)
    text = f"kernel: {kernel} | {FILES} | sum: {modes} | layout: [right, left] | repeats: 1"
    cases = [case for ranks in (0, 2, 4) for case in bench.cases(text, ranks=ranks)]
    for case in cases:
        assert np.array_equal(case["result"], expected) and case["max_ulps"] == 0
    assert len({case["problem_digest"] for case in cases}) == 1


@pytest.mark.parametrize(
    ("keys", "of_a", "of_b", "subscripts"),
    [
        ("kernel: gemm", (1, 2, 4), (3, 4, 5), "xik,bkj->bij"),
        ("kernel: gemm", (3, 2, 4), (1, 4, 5), "bik,xkj->bij"),
        ("kernel: gemm", (0, 2, 4), (4, 5), "bik,kj->bij"),
        ("kernel: gemm", (1, 2, 4), (4, 5), "bik,kj->bij"),
        ("kernel: matvec", (4, 2, 4), (4, 1), "bik,kx->bi"),
        ("kernel: matvec", (4, 2, 4), (1, 4), "bik,xk->bi"),
        ("kernel: matvec", (4, 2, 1), (4, 1), "bik,bk->bi"),
        ("kernel: matvec", (2, 4), (4, 4, 1), "ik,bkx->bi"),
        ("kernel: matvec | batch: 4", (2, 4), (4, 4), "ik,bk->bi"),
    ],
)
def test_axes_of_one(bench: Bench, keys: str, of_a: Shape, of_b: Shape, subscripts: str) -> None:
    expected = np.einsum(subscripts, *save_operands(bench, of_a, of_b))
    assert np.array_equal(bench.result(f"{keys} | {FILES}"), expected)


@pytest.mark.parametrize(
    ("keys", "of_a", "of_b", "cause"),
    [
        ("kernel: gemm", (2, 2, 4), (3, 4, 5), "batch is 2 from a"),
        ("kernel: gemm | batch: 3", (2, 4), (4, 5), "batch is 3 from the deck, but 1"),
        ("kernel: matvec", (2, 4), (4, 4), "by its rows, give `batch: 4`"),
        ("kernel: matvec", (2, 4), (4, 3), "use `kernel: gemm`"),
        ("kernel: matvec", (2, 4), (3, 5), "n is 4 from a"),
        ("kernel: matvec", (4, 1), (4, 1), "n is 1 from a"),
    ],
)
def test_refusals(bench: Bench, keys: str, of_a: Shape, of_b: Shape, cause: str) -> None:
    save_operands(bench, of_a, of_b)
    assert cause in bench.refusal(f"{keys} | {FILES}")


def test_matlab_pages_share_a_matrix(bench: Bench) -> None:
    a, b = save_operands(bench, (3, 2, 4), (4, 5))
    scipy.io.savemat(bench.folder / "a.mat", {"A": np.moveaxis(a, 0, 2)})
    assert np.array_equal(bench.result("kernel: gemm | a: {file: a.mat} | b: {file: b.npy}"), a @ b)


def test_a_shared_matrix_is_held_once(bench: Bench) -> None:
    """A copy for each item would take 1.3 TB."""
    np.save(bench.folder / "a.npy", np.ones((2000, 2000)))
    deck = bench.deck("kernel: matvec | a: {file: a.npy} | batch: 40000 | verify: false")
    assert "GiB per rank" in bench.run(deck, "--dry-run").stdout


def test_a_shared_product_is_judged(bench: Bench) -> None:
    a, b = (x / 7 for x in save_operands(bench, (3, 8, 64), (64, 5)))
    result = a @ b
    np.save(bench.folder / "a.npy", a)
    np.save(bench.folder / "b.npy", b)
    np.save(bench.folder / "c.npy", result)
    text = f"kernel: gemm | {FILES} | judge: {{file: c.npy}}"
    assert "within rounding" in bench.output(text, ranks=2).lower()
    np.save(bench.folder / "c.npy", a[..., :-1] @ b[:-1])
    assert "wrong" in bench.output(text, status=1).lower()
