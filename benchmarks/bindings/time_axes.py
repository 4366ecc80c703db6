#!/usr/bin/env python3
"""Sums along an axis beside NumPy's. Each line is a name, the time over NumPy's, and that time in
microseconds.

PYTHONPATH=build/python benchmarks/bindings/time_axes.py
"""

import statistics
import timeit
from collections.abc import Callable
from functools import partial

import numpy as np

import samesum

SHAPES = [(4096, 4096), (700, 900), (60, 180, 360), (1_000_000, 8)]
MODES = ["pairwise", "kahan", "double", "exact"]


def main() -> None:
    for shape in SHAPES:
        a = np.random.default_rng(1).standard_normal(shape)
        for axis in range(a.ndim):
            for mode in MODES:
                calls: list[Callable[[], object]] = [
                    partial(samesum.sum, a, axis, mode=mode),
                    partial(np.sum, a, axis),
                ]
                turns = [[timeit.timeit(call, number=2) / 2 for call in calls] for _ in range(7)]
                ratio = statistics.median(ours / theirs for ours, theirs in turns)
                name = f"axis/f64/{'x'.join(map(str, shape))}/{axis}/{mode}"
                print(f"{name:40}{ratio:8.2f}{1e6 * min(theirs for _, theirs in turns):12.1f}")


if __name__ == "__main__":
    main()
