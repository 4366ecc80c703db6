"""What the tests of the bindings share."""

import os
import subprocess
from fractions import Fraction
from pathlib import Path
from typing import Any

import numpy as np

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("SAMESUM_BUILD", ROOT / "build"))
PROGRAMS = BUILD / "tests/bindings"
MPIEXEC = os.environ.get("MPIEXEC", "mpiexec")
PRELOAD = str(BUILD / "libsamesum_preload.so")


def run(
    *words: object, status: int = 0, cwd: Path | None = None, stdin: str = "", **variables: str
) -> str:
    """Runs a command with these variables added, and returns all that it prints."""
    done = subprocess.run(
        [str(word) for word in words],
        env=os.environ | variables,
        cwd=cwd,
        input=stdin,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        timeout=600,
        check=False,
    )
    assert done.returncode == status, done.stdout
    return done.stdout


def wide(shape: Any, seed: int = 0) -> Any:
    """Doubles of many sizes, whose sum depends on its order."""
    generator = np.random.default_rng(seed)
    return generator.standard_normal(shape) * 2.0 ** generator.integers(-20, 20, shape)


def fractions(array: Any) -> Any:
    """The same values as exact rationals, on which NumPy's own calls are the oracle."""
    return np.frompyfunc(Fraction, 1, 1)(np.asarray(array, float).astype(object))


def assert_rounds(result: Any, true: Any) -> None:
    expected = np.asarray(true, float)
    assert isinstance(result, np.ndarray if expected.ndim else np.float64)
    assert result.shape == expected.shape
    assert np.array_equal(result, expected)
