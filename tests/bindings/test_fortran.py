"""A mistake in Fortran stops the program with one line. calls_test.f90 has the rest."""

import pytest
from conftest import PROGRAMS, run

MESSAGES = {
    "dim": "samesum_sum: dim is 4, and the rank 3",
    "mask": "samesum_sum: array has the shape (7, 6, 3), and mask (6, 6, 3)",
    "dot": "samesum_dot: x has the shape (4, 5), and y (5, 3)",
    "matmul": "samesum_matmul: matrix_a has the shape (5, 3), and matrix_b (4, 5)",
    "mode": "samesum_sum: there is no mode number 7",
    "comm": "samesum_sum: MPI is not initialised",
}


@pytest.mark.parametrize("mistake", MESSAGES)
def test_mistakes(mistake: str) -> None:
    (line,) = run(PROGRAMS / "fortran_calls_test", mistake, status=1).strip().splitlines()
    assert line.startswith(MESSAGES[mistake])
