"""Sums along an axis, against exact sums."""

import math

import numpy as np
import pytest
import scipy.io
from conftest import REPRODUCIBLE, Bench

FILE = "kernel: sum | a: {file: a.npy} | repeats: 1"


def test_any_ranks_give_the_exact_sums_and_the_same_bits(bench: Bench) -> None:
    random = np.random.default_rng(1)
    a = random.normal(size=(3, 5, 1, 70, 4)) * 2.0 ** random.integers(-20, 20, (3, 5, 1, 70, 4))
    digests = set()
    for ranks in range(1, 8):
        np.save(bench.folder / "a.npy", np.asfortranarray(a) if ranks % 2 == 0 else a)
        cases = bench.cases(f"{FILE} | axis: [0, 1, 2, 3, -1] | sum: {REPRODUCIBLE}", ranks=ranks)
        for axis, case in enumerate(cases[3::4]):
            assert case["axis"] == axis and case["terms"] == a.shape[axis]
            assert np.array_equal(case["result"], np.apply_along_axis(math.fsum, axis, a))
        digests.add(tuple((case["digest"], case["problem_digest"]) for case in cases))
    assert len(digests) == 1


@pytest.mark.parametrize("shape", [(9,), (0, 3)])
def test_scalars_and_empty_arrays(bench: Bench, shape: tuple[int, ...]) -> None:
    a = np.ones(shape)
    np.save(bench.folder / "a.npy", a)
    for case in bench.cases(f"{FILE} | axis: [0, -1] | sum: [naive, exact]", ranks=2):
        assert np.array_equal(case["result"], a.sum(axis=case["axis"]))
        assert case.get("value") == (9 if len(shape) == 1 else None)


def test_the_axes_of_a_square_pattern_are_two_problems(bench: Bench) -> None:
    columns, rows = bench.cases("kernel: sum | data: index | n: 3 | axis: [0, 1]")
    assert list(columns["result"]) == [30, 33, 36] and list(rows["result"]) == [3, 33, 63]
    assert columns["problem_digest"] != rows["problem_digest"]


def test_judging(bench: Bench) -> None:
    a = np.random.default_rng(2).normal(size=(4, 600, 5))
    np.save(bench.folder / "a.npy", a)
    scipy.io.savemat(bench.folder / "kept.mat", {"s": a.sum(axis=1, keepdims=True)})
    np.save(bench.folder / "short.npy", a[:, :512].sum(axis=1))
    output = bench.output(FILE + " | axis: 1 | judge: {file: [kept.mat, short.npy]}", status=1)
    assert "kept.mat:s: within rounding" in output and "short.npy: wrong" in output
    assert "only the first 512 of the 600 terms" in output


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (FILE + " | axis: -3", "there is no axis -3: a (a.npy, 2 x 3) has axes 0 to 1"),
        ("kernel: sum | n: 4 | axis: 2", "there is no axis 2"),
        (FILE + " | axis: 0 | n: 2", "n is 2 from the deck, but 3"),
        ("kernel: dot | n: 4 | axis: 0", "dot does not use this key; it is for sum"),
        ("kernel: sum | n: 4 | m: 2", "it is for matvec, gemm and sum with `axis`"),
        ("kernel: sum | n: 2^40 | axis: 0", "which no machine has"),
    ],
)
def test_bad_input(bench: Bench, text: str, cause: str) -> None:
    np.save(bench.folder / "a.npy", np.ones((2, 3)))
    assert cause in bench.refusal(text, ranks=2)
