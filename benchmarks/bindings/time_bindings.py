#!/usr/bin/env python3
"""Microseconds for an exact f64 call from each language, in turns within one process.

PYTHONPATH=build/python benchmarks/bindings/time_bindings.py
"""

import ctypes
import math
import time
import timeit
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

import samesum

BUILD = Path(samesum.__file__).parents[2]
SIZES = [1, 10, 100, 10**3, 10**4, 10**5, 10**6, 10**7]
TURNS = 15

Loop = Callable[[int], object]


def print_row(cells: list[Any]) -> None:
    print("".join(f"{cell:>12.2f}" if isinstance(cell, float) else f"{cell:>12}" for cell in cells))


def print_times(n: int, loops: dict[str, Loop]) -> None:
    """The least time of each loop over the turns."""
    if n == SIZES[0]:
        print_row(["n", *loops])
    repeats = max(1, min(2000, 3 * 10**6 // n))
    least = dict.fromkeys(loops, math.inf)
    for turn in range(TURNS):
        for name, loop in loops.items():
            if turn >= 2 and least[name] > 1e4:
                continue
            time.sleep(0.01)  # The threads of the loop before stop spinning.
            loop(1)
            least[name] = min(
                least[name], timeit.timeit(partial(loop, repeats), number=1) / repeats * 1e6
            )
    print_row([n, *least.values()])


def compiled(function: Any, *arguments: Any) -> Loop:
    return lambda repeats: function(repeats, *arguments)


def interpreted(statement: str, **names: Any) -> Loop:
    return timeit.Timer(statement, globals=globals() | names).timeit


def main() -> None:
    loops = ctypes.CDLL(str(BUILD / "libtimed_loops.so"))
    cblas_ddot = ctypes.CDLL(str(BUILD / "libsamesum_preload.so")).cblas_ddot
    loops.start_kokkos()
    values = np.random.default_rng(1).standard_normal((2, SIZES[-1]))
    print(f"dot, on {samesum.threads()} threads")
    for n in SIZES:
        x, y = values[:, :n]
        operands = (n, x.ctypes, y.ctypes)
        print_times(
            n,
            {
                "C++": compiled(loops.from_cpp, *operands),
                "C": compiled(loops.from_c, *operands),
                "Fortran": compiled(loops.from_fortran, *operands),
                "preload": compiled(loops.from_blas, *operands, cblas_ddot),
                "Python": interpreted("samesum.dot(x, y)", x=x, y=y),
            },
        )
    loops.stop_kokkos()
    print("sum, in Python")
    for n in SIZES:
        calls = ["samesum.sum", "np.sum", "math.fsum"]
        print_times(n, {call: interpreted(call + "(x)", x=values[0, :n]) for call in calls})


if __name__ == "__main__":
    main()
