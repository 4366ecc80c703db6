"""The Python package, with NumPy on exact rationals as the oracle."""

import math
import multiprocessing
import os
import pickle
import sys
import threading
import tracemalloc
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import pytest
import scipy.sparse
import scipy.sparse.linalg
from conftest import MPIEXEC, assert_rounds, fractions, run, wide

import samesum


def scrambled(generator: np.random.Generator, shape: Any) -> Any:
    """An array of that shape, with its axes in any order, stepped and reversed."""
    order = generator.permutation(len(shape))
    steps = generator.choice([1, 1, 2, -1, -3], len(shape))
    extents = [shape[a] * abs(s) for a, s in zip(order, steps, strict=True)]
    whole: Any = np.asarray(wide(extents, int(generator.integers(99))))
    return whole[(*(slice(None, None, s) for s in steps), ...)].transpose(np.argsort(order))


def partner(generator: np.random.Generator, shape: Any) -> list[int]:
    """A shape that can be broadcast to that one."""
    return [
        n if generator.random() < 0.7 else 1 for n in shape[generator.integers(len(shape) + 1) :]
    ]


def test_sums_of_any_axes_strides_weights_and_mask() -> None:
    generator = np.random.default_rng(1)
    for _ in range(400):
        shape = generator.choice([0, 1, 2, 3, 5, 9], generator.integers(5), p=[0.05] + [0.19] * 5)
        a = scrambled(generator, shape)
        axis: Any = tuple(
            i - a.ndim * int(generator.integers(2))
            for i in range(a.ndim)
            if generator.random() < 0.5
        )
        axis = None if generator.random() < 0.2 else axis[0] if len(axis) == 1 else axis
        weights = (
            scrambled(generator, partner(generator, shape)) if generator.random() < 0.5 else None
        )
        where = (
            scrambled(generator, partner(generator, shape)) > 0
            if generator.random() < 0.5
            else None
        )
        terms = fractions(a) * (1 if weights is None else fractions(weights))
        true = np.where(True if where is None else where, terms, 0).sum(axis)
        assert_rounds(samesum.sum(a, axis, weights=weights, where=where), true)
        ordered = [
            samesum.sum(x, axis, weights=weights, where=where, mode="pairwise")
            for x in (a, a.copy())
        ]
        assert np.array_equal(*ordered)


def test_matmul_has_numpys_shapes() -> None:
    generator = np.random.default_rng(2)
    for _ in range(300):
        batch = generator.choice([0, 1, 2, 3], generator.integers(4), p=[0.04] + [0.32] * 3)
        m, n, k = generator.integers(1, 6, 3)
        a_shape = [k] if generator.random() < 0.3 else [*partner(generator, batch), m, k]
        b_shape = [k] if generator.random() < 0.3 else [*partner(generator, batch), k, n]
        a, b = scrambled(generator, a_shape), scrambled(generator, b_shape)
        assert_rounds(samesum.matmul(a, b), np.matmul(fractions(a), fractions(b)))
    assert_rounds(samesum.matmul(np.ones((2, 0)), np.ones((0, 3))), np.zeros((2, 3)))
    assert samesum.matmul(np.ones((0, 2)), np.ones((2, 3))).shape == (0, 3)


def test_dot_and_norm() -> None:
    x, y = wide((2, 1001))
    assert_rounds(samesum.dot(x[::-1], y), fractions(x[::-1]) @ fractions(y))
    assert samesum.norm(np.array([[3, 0], [0, 4]]) * 2.0**1000) == 5 * 2.0**1000
    assert samesum.norm(np.array([3, 4], np.float32) * np.float32(2.0**-140)) == 5 * 2.0**-140


def test_types_follow_numpy_and_lose_nothing() -> None:
    single = np.array([1, 2.0**-24, 2.0**-60], np.float32)
    assert type(samesum.sum(single)) is np.float32
    assert samesum.sum(single) == 1 + 2.0**-23
    assert type(samesum.sum(single, weights=2.0)) is np.float32
    assert type(samesum.dot(single, np.ones(3, np.int8))) is np.float32
    assert type(samesum.dot(single, np.ones(3))) is np.float64
    assert samesum.dot([1, 2, 2**60], [0.5, 0.25, 2.0**-60]) == 2
    assert samesum.sum([1.0, 2.0], weights=[[1], [10]]) == 33

    x = wide(100)
    packed = np.zeros(100, [("flag", "u1"), ("value", "f8")])
    packed["value"] = x
    for same in (list(x), x.astype(">f8"), packed["value"], pickle.loads(pickle.dumps(x))):
        assert samesum.sum(same) == math.fsum(x)


def test_masked_values_count_as_zero() -> None:
    masked = np.ma.masked_invalid([1.0, np.nan, 2.0, 4.0])  # type: ignore[no-untyped-call]
    assert samesum.sum(masked) == 7
    assert samesum.sum(masked, where=[True, True, False, True]) == 5
    with pytest.raises(TypeError, match="masked"):
        samesum.norm(masked)


@pytest.mark.parametrize(
    "dtype", [int, bool, np.float16, np.longdouble, complex, object, str, "m8[s]"]
)
def test_other_types_are_refused(dtype: Any) -> None:
    with pytest.raises(TypeError, match="float32 and float64"):
        samesum.sum(np.ones(3, int).astype(dtype))


ONES = np.ones((2, 3))
MISTAKES: list[tuple[Callable[[], object], type[Exception], str]] = [
    (lambda: samesum.sum(ONES, 2), IndexError, "axis 2"),
    (lambda: samesum.sum(ONES, -(2**70)), IndexError, "axis"),
    (lambda: samesum.sum(ONES, (0, -2)), ValueError, "twice"),
    (lambda: samesum.sum(ONES, weights=np.ones(2)), ValueError, r"weights of shape \(2\)"),
    (lambda: samesum.sum(ONES, where=ONES), TypeError, "bool"),
    (lambda: samesum.sum(ONES, weights=2**53 + 1), TypeError, "too large"),
    (lambda: samesum.sum(ONES, mode="fast"), ValueError, "no mode 'fast'"),  # type: ignore[call-overload]
    (lambda: samesum.sum(np.ones([1] * 16)), ValueError, "15 axes"),
    (lambda: samesum.dot(np.ones(3), np.ones(1)), ValueError, "one length"),
    (lambda: samesum.matmul(ONES, ONES), ValueError, r"\(2, 3\) and \(2, 3\)"),
    (lambda: samesum.matmul(ONES, 2.0), ValueError, "cannot multiply"),
    (lambda: samesum.scatter_add([3], [1.0], 3), ValueError, "3"),
    (lambda: samesum.scatter_add([0.0], [1.0], 3), TypeError, "integers"),
    (lambda: samesum.SparseMatrix(ONES), TypeError, "scipy.sparse"),
    (lambda: samesum.SparseMatrix(scipy.sparse.eye(2)) @ np.ones(3), ValueError, "2 elements"),
    (
        lambda: samesum.SparseMatrix(scipy.sparse.eye(2, dtype="f")) @ np.ones(2),
        TypeError,
        "convert",
    ),
]


@pytest.mark.parametrize(("call", "error", "words"), MISTAKES)
def test_mistakes(call: Callable[[], object], error: type[Exception], words: str) -> None:
    with pytest.raises(error, match=words):
        call()


@pytest.mark.parametrize("form", ["coo", "csr", "csc", "lil", "bsr"])
def test_sparse_matrices(form: str) -> None:
    dense = wide((30, 20)) * (wide((30, 20), 1) > 1)
    x = wide(40, 2)[::-2]
    matrix = samesum.SparseMatrix(scipy.sparse.coo_matrix(dense).asformat(form))
    assert_rounds(matrix @ x, fractions(dense) @ fractions(x))
    assert_rounds(matrix @ list(range(20)), fractions(dense) @ np.arange(20))


def test_scipy_may_pass_columns() -> None:
    dense = wide((5, 4))
    block = wide((4, 3), 1)
    matrix = samesum.SparseMatrix(scipy.sparse.csr_matrix(dense))
    product = scipy.sparse.linalg.aslinearoperator(matrix).matmat(block)
    assert_rounds(product, fractions(dense) @ fractions(block))


def test_duplicate_entries_are_not_rounded_first() -> None:
    matrix = scipy.sparse.coo_matrix(([1e16, 5, 1, -1e16], ([1, 0, 1, 1], [0, 0, 0, 0])), (3, 1))
    assert list(samesum.SparseMatrix(matrix) @ np.ones(1)) == [5, 1, 0]


@pytest.mark.parametrize("dtype", ["i8", "u1", ">i4"])
def test_scatter_add(dtype: str) -> None:
    index = np.random.default_rng(3).integers(200, size=4000).astype(dtype)[::-2]
    values = wide(2000)
    true = [math.fsum(values[index == i]) for i in range(210)]
    assert_rounds(samesum.scatter_add(index, values, 210), true)
    assert_rounds(samesum.scatter_add([], [], 2), [0, 0])


def test_strided_operands_are_not_copied() -> None:
    a = np.ones((600, 600))[::2, ::-1].T
    where = a > 0
    tracemalloc.start()
    samesum.sum(a, 0, weights=a, where=where)
    samesum.matmul(a, a[0])
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < a.nbytes / 20


def test_other_threads_run_during_a_call() -> None:
    """With so long an interval, only a call that releases the GIL lets the other thread in."""
    a = np.ones(10**6)
    gate = threading.Lock()
    passed: list[bool] = []
    interval = sys.getswitchinterval()
    sys.setswitchinterval(1000)
    with gate:
        threading.Thread(target=lambda: passed.append(gate.acquire())).start()
    for _ in range(10**4):
        if not passed:
            samesum.sum(a)
    sys.setswitchinterval(interval)
    assert passed


def test_forked_workers() -> None:
    a = wide(10**6)
    total = samesum.sum(a)
    with multiprocessing.get_context("fork").Pool(2) as pool:
        assert pool.map_async(samesum.sum, [a, a]).get(120) == [total, total]


def test_the_default_threads() -> None:
    def threads(*variables: str, before: str = "pass") -> int:
        program = f"import os, samesum; {before}; print(samesum.threads())"
        return int(run("env", "-u", "OMP_NUM_THREADS", *variables, sys.executable, "-c", program))

    cpus = os.sched_getaffinity(0)
    assert threads() == len(cpus)
    assert threads("OMP_NUM_THREADS=5,2") == 5
    assert threads(before=f"os.sched_setaffinity(0, [{min(cpus)}])") == 1
    assert threads("OMPI_COMM_WORLD_LOCAL_SIZE=2") == max(len(cpus) // 2, 1)
    # OpenMP has then bound the first thread to one CPU.
    assert threads("OMP_PROC_BIND=true", "LD_PRELOAD=libgomp.so.1") == len(cpus)


def test_mpi_is_loaded_only_for_a_communicator() -> None:
    program = "import samesum; samesum.sum([1.0]); print(open('/proc/self/maps').read())"
    assert "libmpi" not in run(sys.executable, "-c", program)


@pytest.mark.parametrize("ranks", [1, 3])
def test_across_ranks(ranks: int) -> None:
    script = Path(__file__).with_name("on_ranks.py")
    assert "agreed" in run(MPIEXEC, "-n", ranks, sys.executable, "-m", "mpi4py", script)
