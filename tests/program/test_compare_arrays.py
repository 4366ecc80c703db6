"""miniapp compare on two plain arrays."""

from typing import Any

import h5py
import numpy as np
import pytest
import scipy.io
from conftest import Bench

A = np.random.default_rng(1).normal(size=(6, 8))


def difference(bench: Bench, a: Any, b: Any) -> str:
    np.save(bench.folder / "a.npy", a)
    np.save(bench.folder / "b.npy", b)
    output = bench.run("compare", "a.npy", "b.npy", status=1).stdout
    assert "agree" not in output
    return output


def changed(where: Any, value: Any) -> Any:
    b = A.copy()
    b[where] = value
    return b


def test_the_same_values_agree_in_any_format(bench: Bench) -> None:
    a = changed((1, 2), np.nan).astype(np.float32)
    np.save(bench.folder / "a.npy", a)
    np.save(bench.folder / "12:30.npy", np.asfortranarray(a, np.float64)[None])
    np.savetxt(bench.folder / "a.csv", a, fmt="%.9g", delimiter=",")
    scipy.io.savemat(bench.folder / "a.mat", {"C": a, "other": 1})
    with h5py.File(bench.folder / "a:b.h5", "w") as file:
        file["run:1/C"], file["other"] = a, 1
    for other in ("12:30.npy", "a.csv", "a.mat:C", "a:b.h5:run:1/C"):
        assert "The arrays agree" in bench.run("compare", "a.npy", other).stdout
    assert "'other'" in bench.run("compare", "a.npy", "a.mat", status=2).stderr
    assert "no such file" in bench.run("compare", "a.npy", "b.mat:C", status=2).stderr


def test_an_array_against_a_stored_result(bench: Bench) -> None:
    np.save(bench.folder / "c.npy", bench.result("kernel: gemm | n: 5"))
    bench.run("compare", "out.h5:cases/000000/result", "c.npy", ranks=2)
    assert "out.h5:cases/000000/result" in bench.run("compare", "c.npy", "out.h5", status=2).stderr


def test_mismatches_are_listed_by_coordinate(bench: Bench) -> None:
    output = difference(bench, A, changed((4, 5), np.nextafter(A[4, 5], 9)))
    assert "1 of 48 elements, up to 1 ulps" in output and "Likely cause" not in output
    assert f"at (4, 5), counting from 0: {A[4, 5]} and {np.nextafter(A[4, 5], 9)}" in output
    b = A * (1 + 1e-15)
    b[5, 1] = 100
    assert "at (5, 1), counting from 0" in difference(bench, A, b)


@pytest.mark.parametrize(
    ("a", "b", "cause"),
    [
        (A, A.T * (1 + 1e-14), "for B, it is A transposed"),
        (A[:, :6], A[:, :6].T.astype(np.float32), "for B, it is A transposed"),
        (A, A.T.reshape(6, 8), "in column-major order"),
        (A, A.ravel().reshape(6, 8, order="F"), "in row-major order"),
        (A.reshape(2, 3, 8), A.reshape(2, 3, 8).transpose(1, 2, 0), "order (1, 2, 0)"),
        (A, changed(np.s_[4:], 0), "for B, everything from index 32, which is (4, 0), onward is 0"),
        (changed(np.s_[:, 5:], -1), A, "for A, everything from index 30 onward in column-major"),
        (A, np.pad(A[:4, :4], ((0, 2), (0, 4))), "outside the leading 4 x 4 is 0"),
        (A, np.zeros_like(A), "never written"),
        (A, changed((2, 3), np.nan), "the first NaN is at (2, 3)"),
        (A, A.ravel(), "Read in row-major order"),
        (A, A[:5], "shapes: 6 x 8 and 5 x 8"),
        (A, A.astype(np.float32), "Every difference is small"),
        ([0.0, 1], [-0.0, 1], "signs of zeros"),
        ([2**60, 1], [2**60 + 1, 1], "digits that f64 does not have"),
        (np.inf, -np.inf, "inf and -inf"),
        ([], [], "no values"),
    ],
)
def test_causes(bench: Bench, a: Any, b: Any, cause: str) -> None:
    assert cause in difference(bench, a, b)


def test_a_mismatch_past_the_first_slab(bench: Bench) -> None:
    a = np.zeros((2100, 2100), np.float32)
    b = np.asfortranarray(a)
    a[2099, 7] = 1
    assert "at (2099, 7), counting from 0: 1 and 0" in difference(bench, a, b)


def test_unrelated_arrays_get_no_cause(bench: Bench) -> None:
    assert "cause" not in difference(bench, changed((0, 0), 1e30), changed((0, 0), 1e30) * 2)


def test_text_is_not_the_value_that_it_rounds_to(bench: Bench) -> None:
    np.savetxt(bench.folder / "short.txt", A, fmt="%.4f")
    np.savetxt(bench.folder / "long.txt", A)
    np.save(bench.folder / "a.npy", A.astype(np.float32))
    assert "printed digits" in bench.run("compare", "short.txt", "a.npy", status=1).stdout
    bench.run("compare", "long.txt", "a.npy", status=1)
