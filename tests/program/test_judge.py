"""Verdicts on results from elsewhere, with a bug of each kind planted."""

from collections.abc import Callable
from typing import Any

import numpy as np
import pytest
import scipy.io
from conftest import ROOT, Bench

PI = "kernel: integrate | integrand: 4 / (1 + x*x) | interval: [0, 1] | precision: f32"
RANDOM = np.random.default_rng(1)
A, B = RANDOM.normal(size=(24, 200)), RANDOM.normal(size=(200, 40))
C = A @ B


@pytest.mark.parametrize(
    ("n", "value", "verdict"),
    [
        ("1e6", "0.20384", "wrong"),
        ("1e6", "3.9995644", "wrong"),
        ("1e6", "3.1413484", "within rounding"),
        ("1e4", "3.1415908", "within rounding"),
        ("1e6", "3.1416", "correctly rounded"),
        ("1e6", "3.15000", "suspicious"),
    ],
)
def test_pi(bench: Bench, n: str, value: str, verdict: str) -> None:
    output = bench.output(f"{PI} | n: {n} | judge: {value}", status=int("round" not in verdict))
    assert f"Verdict on {value}: {verdict}\n" in output
    assert "for computing the points and the integrand differently" in output


def test_a_stuck_sum_is_honest_and_proves_nothing(bench: Bench) -> None:
    output = bench.output(f"{PI} | n: 2.5e7 | judge: 2.6843545")
    assert "too wide to prove anything" in output
    assert ": within rounding" in output and "naive left-to-right loop" in output


def test_a_launch_that_covered_too_few_points(bench: Bench) -> None:
    output = bench.output(f"{PI} | n: 1e6 | judge: 0.2617697", status=1)
    assert "only the first 65536 of the 1000000 terms" in output


def judge(bench: Bench, result: Any, status: int, a: Any = A, b: Any = B, ranks: int = 0) -> str:
    for name, array in (("a", a), ("b", b), ("c", result)):
        np.save(bench.folder / f"{name}.npy", array)
    text = "kernel: gemm | a: {file: a.npy} | b: {file: b.npy} | judge: {file: c.npy}"
    stated = " | precision: f64" if a.dtype == np.float64 else ""
    return bench.output(text + stated, status=status, ranks=ranks)


def changed(where: Any, value: Any) -> Any:
    result = C.copy()
    result[where] = value
    return result


def from_index(index: int, values: Any) -> Any:
    return np.where(np.arange(C.size).reshape(C.shape) < index, C, values)


def as_f32(array: Any) -> Any:
    return array.astype(np.float32)


def as_tf32(array: Any) -> Any:
    return (as_f32(array).view(np.uint32) + 0x1000 & 0xFFFFE000).astype(np.uint32).view(np.float32)


def as_bf16(array: Any) -> Any:
    return (as_f32(array).view(np.uint32) + 0x8000 & 0xFFFF0000).astype(np.uint32).view(np.float32)


BUGS: dict[str, Callable[[], Any]] = {
    "the right result transposed": lambda: C.T,
    "in column-major order (transposed in memory)": lambda: C.T.reshape(C.shape),
    "in row-major order, read as column-major": lambda: C.ravel().reshape(C.shape, order="F"),
    "with `a` transposed in memory": lambda: A.ravel().reshape(A.shape, order="F") @ B,
    "with `b` transposed in memory": lambda: A @ B.T.reshape(B.shape),
    "from index 512, which is (12, 32), onward is 0": lambda: from_index(512, 0),
    "from index 100, which is (2, 20), onward is wrong": lambda: from_index(100, C[::-1] + 1),
    "onward in column-major order, which is (0, 32)": lambda: changed(np.s_[:, 32:], 0),
    "outside the leading 16 x 32 is 0": lambda: np.pad(C[:16, :32], ((0, 8), (0, 8))),
    "every element is 0": lambda: np.zeros_like(C),
    "only the first 192 of the 200 terms": lambda: A[:, :192] @ B[:192],
    "only f32 accuracy: every value is exactly a float": lambda: as_f32(C).astype(float),
    "only f32 accuracy: `a` passed through a float": lambda: as_f32(A).astype(float) @ B,
    "only TF32's accuracy": lambda: as_tf32(A) @ as_tf32(B),
    "rounded to bf16": lambda: as_bf16(A) @ as_bf16(B),
    "every value is exactly one of bf16's": lambda: as_bf16(C),
    "without term 77 of the 200": lambda: np.delete(A, 77, 1) @ np.delete(B, 77, 0),
    "without terms 50 to 99": lambda: C - A[:, 50:100] @ B[50:100],
    "the right result times 4": lambda: 4 * C,
    "the first NaN is at (3, 7), of 2": lambda: changed(([3, 9], [7, 1]), np.nan),
}


@pytest.mark.parametrize("cause", BUGS)
def test_planted_bugs_are_caught_and_named(bench: Bench, cause: str) -> None:
    output = judge(bench, BUGS[cause](), status=1)
    assert "c.npy: wrong" in output and cause in output
    assert ("TF32" in output) == ("TF32" in cause)


def test_one_wrong_element_is_listed_and_no_cause_is_made_up(bench: Bench) -> None:
    output = judge(bench, changed((5, 6), 1.25), status=1, ranks=3)
    assert "Likely cause" not in output and "1 wrong" in output
    assert output.split("share of bound\n")[1].split()[:3] == ["(5,", "6)", "1.25"]


def test_swapped_layouts_give_b_times_a(bench: Bench) -> None:
    a, b = A[:, :24], B[:24, :24]
    assert "b times a" in judge(bench, b @ a, 1, a, b)


def test_permuted_axes_and_matlab_pages(bench: Bench) -> None:
    a, b = A.reshape(4, 6, 200), B.reshape(4, 200, 10)
    assert "permuted to the order (1, 2, 0)" in judge(bench, (a @ b).transpose(1, 2, 0), 1, a, b)
    scipy.io.savemat(bench.folder / "c.mat", {"c": (a @ b).transpose(1, 2, 0)})
    text = "kernel: gemm | a: {file: a.npy} | b: {file: b.npy} | judge: {file: c.mat}"
    assert "c.mat:c: within rounding" in bench.output(text)


def test_honest_results_pass_in_their_own_precision(bench: Bench) -> None:
    assert "c.npy: within rounding" in judge(bench, C, 0)
    assert "c.npy: within rounding" in judge(bench, as_f32(A) @ as_f32(B), 0)
    assert "c.npy: correctly rounded" in judge(bench, C.astype(np.float16), 0)
    a, b = as_f32(A), as_f32(B)
    assert "c.npy: within rounding" in judge(bench, a.astype(float) @ b, 0, a, b)
    naive = np.cumsum(a[:, :, None] * b, axis=1)[:, -1]
    assert "bit for bit what the naive left-to-right loop gives" in judge(bench, naive, 0, a, b)


def test_text_is_given_half_a_unit_of_its_last_digit(bench: Bench) -> None:
    judge(bench, C, 0)
    text = "kernel: gemm | a: {file: a.npy} | b: {file: b.npy} | judge: {file: c.txt}"
    np.savetxt(bench.folder / "c.txt", C, "%.3f")
    assert "c.txt: correctly rounded" in bench.output(text)
    np.savetxt(bench.folder / "c.txt", C + 0.001, "%.3f")
    assert "c.txt: wrong" in bench.output(text, status=1)


def test_the_tutorial(bench: Bench) -> None:
    output = bench.run(ROOT / "inputs/port/port.yaml", status=1).stdout
    verdicts = [line.split(": ")[-1] for line in output.splitlines() if "Verdict on" in line]
    assert verdicts == ["correctly rounded", "within rounding", "wrong"]
    assert "from index 32 onward is 0" in output
