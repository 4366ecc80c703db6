"""The gate: honest results pass however poor they are, bugs fail, and a named cause is true."""

import re
import subprocess
import sys
from typing import Any

import numpy as np
import pytest
from conftest import MINIAPP, ROOT, Bench

PI = "kernel: integrate | integrand: 4 / (1 + x*x) | interval: [0, 1]"
f16, f32 = np.float16, np.float32


def verdicts(
    bench: Bench, deck: str, results: list[Any], status: int, **operands: Any
) -> list[str]:
    """What is said of each result, from its verdict on. A string is an entry of the deck."""
    entries = []
    for i, result in enumerate(results):
        if not isinstance(result, str):
            np.save(bench.folder / f"r{i}.npy", result)
        entries.append(result if isinstance(result, str) else f"{{file: r{i}.npy}}")
    for key, operand in operands.items():
        np.save(bench.folder / f"{key}.npy", operand)
        deck += f" | {key}: {{file: {key}.npy}}"
    output = bench.output(f"{deck} | repeats: 1 | judge: [{', '.join(entries)}]", status=status)
    said = [part.split(": ", 1)[1] for part in output.split("Verdict on ")[1:]]
    assert len(said) == len(results)
    return said


def loop(terms: Any) -> Any:
    return np.cumsum(terms)[-1]


def in_blocks(terms: Any, threads: int) -> Any:
    return loop(np.array([loop(block) for block in np.array_split(terms, threads)]))


def in_turn(terms: Any, ranks: int) -> Any:
    return loop(np.array([loop(terms[rank::ranks]) for rank in range(ranks)]))


def pi_terms(n: int, dtype: Any, offset: float = 0.5) -> Any:
    x = (np.arange(n, dtype=dtype) + dtype(offset)) * dtype(1 / n)
    return 4 / (1 + x * x)


def test_stuck_sums_pass_and_values_between_them_do_not(bench: Bench) -> None:
    a = np.ones(30000, f16)
    honest = [loop(a), in_blocks(a, 3), in_blocks(a, 13), in_turn(a, 8), in_turn(a, 5)]
    assert [float(x) for x in honest] == [2048, 6144, 26624, 16384, 10240]
    said = verdicts(
        bench, "kernel: sum", [*honest, f16(29000), f16(1024), f16(0), f16(-50)], 1, a=a
    )
    expected = ["within rounding"] * 5 + ["suspicious"] + ["wrong"] * 3
    assert [text.split("\n")[0] for text in said] == expected
    assert "in 3 blocks" in said[1]


def test_biased_sums_pass_on_any_number_of_threads(bench: Bench) -> None:
    a = np.repeat([0.1, 1e-10], 2**20)
    honest = [split(a, p) for split in (in_blocks, in_turn) for p in (1, 2, 4, 7, 96)]
    honest += [loop(a[::-1]), loop(np.random.default_rng(1).permutation(a))]
    verdicts(bench, "kernel: sum", honest, 0, a=a)


def test_poor_integrals_pass(bench: Bench) -> None:
    n = 40_000_000
    terms, h = pi_terms(n, f32), f32(1 / n)
    honest = [in_blocks(terms, 2) * h, in_turn(terms, 3) * h, loop(terms * h)]
    said = verdicts(bench, f"{PI} | n: {n} | precision: f32", [*honest, f32(2.5), f32(0)], 1)
    expected = ["within rounding"] * 3 + ["suspicious", "wrong"]
    assert [text.split("\n")[0] for text in said] == expected


def test_an_overflow_passes_only_if_some_loop_has_it(bench: Bench) -> None:
    a = np.repeat([60000, -60000], 4).astype(f16)
    verdicts(bench, "kernel: sum", [f16("inf"), f16("nan"), f16(0)], 0, a=a)
    verdicts(bench, "kernel: sum", [f16("inf")], 1, a=a / f16(16))
    results = [np.inf, -np.inf, np.nan, 0.0]
    said = verdicts(bench, "kernel: sum", results, 1, a=np.array([1e308, 1e308, -1e308]))
    assert [text.split()[0] for text in said] == ["within"] + ["suspicious"] * 3


def test_small_whole_numbers_must_be_exact(bench: Bench) -> None:
    (said,) = verdicts(bench, "kernel: sum | a: ones | n: 1e6", [f32(999999)], 1)
    assert said.startswith("wrong")


def test_tf32_is_found_inside_the_usual_error(bench: Bench) -> None:
    random = np.random.default_rng(2)
    a, b = random.random((16, 16384), f32), random.random((16384, 16), f32)
    narrow = [x.astype(f16).astype(f32) for x in (a, b)]
    loops = np.cumsum(a[:, :, None] * b, axis=1)[:, -1]
    said = verdicts(bench, "kernel: gemm", [narrow[0] @ narrow[1], a @ b, loops], 1, a=a, b=b)
    assert said[0].startswith("suspicious") and "TF32" in said[0]
    assert said[1].startswith("within rounding") and said[2].startswith("within rounding")


def test_flushed_subnormals(bench: Bench) -> None:
    random = np.random.default_rng(3)
    a, b = (f32(2e-19) * random.normal(size=shape).astype(f32) for shape in ((8, 64), (64, 8)))
    terms = a[:, :, None] * b
    flushed = np.where(np.abs(terms) < np.finfo(f32).tiny, f32(0), terms).sum(axis=1)
    said = verdicts(
        bench, "kernel: gemm", [flushed, terms.sum(axis=1), a @ b * f32(0.7)], 1, a=a, b=b
    )
    assert ["flushed" in text for text in said] == [True, False, False]
    assert said[1].startswith("within rounding")


def test_lost_terms_are_named_and_other_errors_are_not(bench: Bench) -> None:
    random = np.random.default_rng(4)
    a = random.random(1_000_000, f32)
    lost = [a[:950_000].sum(), loop(a[:950_000]), in_blocks(a[:950_000], 4)]
    unrelated = list((a.sum() * random.uniform(0.1, 0.99, 100)).astype(f32))
    said = verdicts(bench, "kernel: sum", lost + unrelated, 1, a=a)
    assert all("only the first 950000 of the 1000000 terms" in text for text in said[:3])
    assert sum("cause" in text for text in said[3:]) <= 2


def test_points_never_evaluated(bench: Bench) -> None:
    said = verdicts(
        bench, f"{PI} | n: 1e6 | precision: f32", ["0.7598792", "0.20384", "3.9995644"], 1
    )
    assert "only the first 65536 of the 1000000 points were evaluated" in said[0]
    assert all(text.startswith("wrong") and "cause" not in text for text in said[1:])


@pytest.mark.parametrize(
    ("precision", "dtype", "n"), [("f64", np.float64, 200000), ("f32", f32, 50)]
)
def test_other_rules_are_named(bench: Bench, precision: str, dtype: Any, n: int) -> None:
    left, right = (pi_terms(n, dtype, offset).sum() / dtype(n) for offset in (0, 1))
    rules = {"left rule": left, "right rule": right, "trapezoid": (left + right) / dtype(2)}
    said = verdicts(bench, f"{PI} | n: {n} | precision: {precision}", list(rules.values()), 1)
    for rule, text in zip(rules, said, strict=True):
        assert rule in text and "float" not in text


def test_a_float_is_blamed_only_on_evidence(bench: Bench) -> None:
    a = np.random.default_rng(5).random(1000)
    results = [a.astype(f32).sum(dtype=float), float(f32(a.sum())), a.sum() * (1 + 3e-8)]
    said = verdicts(bench, "kernel: sum | precision: f64", results, 1, a=a)
    assert all(text.startswith("wrong") for text in said)
    assert ["float" in text for text in said] == [True, True, False]


def test_floats_in_any_file_are_f32_unless_precision_says_otherwise(bench: Bench) -> None:
    random = np.random.default_rng(6)
    a, b = random.normal(size=(30, 500)), random.normal(size=500)
    y = a.astype(f32) @ b.astype(f32)
    results: list[Any] = [y.astype(float)]
    for i, style in enumerate(["%.18e", "%.9g", "%.8e", "%s"]):
        np.savetxt(bench.folder / f"y{i}.txt", y, style)
        results.append(f"{{file: y{i}.txt}}")
    for text in verdicts(bench, "kernel: matvec", results, 0, a=a, b=b):
        assert "judged as f32" in text
    said = verdicts(bench, "kernel: matvec | precision: f64", results, 1, a=a, b=b)
    said += verdicts(bench, "kernel: matvec", ["{file: y0.txt, precision: f64}"], 1, a=a, b=b)
    assert all(text.startswith("wrong") for text in said)


def test_a_double_may_finish_the_work_of_floats(bench: Bench) -> None:
    a, b = np.random.default_rng(8).normal(size=(2, 1000)).astype(f32)
    wide = np.sum(a * b, dtype=float)
    verdicts(bench, "kernel: dot", [wide], 0, a=a, b=b)
    (said,) = verdicts(bench, "kernel: dot | precision: f64", [wide], 1, a=a, b=b)
    assert "each product passed through a float" in said
    verdicts(bench, f"{PI} | n: 1e4 | precision: f32", [float(loop(pi_terms(10000, f32))) / 1e4], 0)


def test_values_that_are_floats_by_chance_are_not_f32(bench: Bench) -> None:
    counts = np.random.default_rng(7).integers(0, 1000, 200_000).astype(float)
    verdicts(bench, "kernel: sum", [counts.sum() // 64 * 64 - 64], 1, a=counts)
    cancelling = np.array([1e8 + 0.1, 0.7, -1e8])
    said = verdicts(bench, "kernel: sum", [0.0, 1.0], 1, a=cancelling)
    assert all(text.startswith("wrong") for text in said)


def test_a_stated_precision_is_used(bench: Bench) -> None:
    results = [f"{{values: [{value}], precision: bf16}}" for value in ("256.0", "3008.0", "0.0")]
    said = verdicts(bench, "kernel: sum | a: ones | n: 3000", results, 1)
    assert [text.split()[0] for text in said] == ["within", "within", "wrong"]


def test_the_measurement_accuses_no_honest_result_and_misses_no_large_bug() -> None:
    script = [sys.executable, str(ROOT / "scripts/measure-verdicts"), "--miniapp", MINIAPP]
    command = [*script, "--problems", "50", "--most-terms", "2e5"]
    run = subprocess.run(command, capture_output=True, text=True, check=False)
    assert run.returncode == 0, run.stdout + run.stderr
    shares = re.findall(r"(\d+) of (\d+) exit 1", run.stdout)
    (accused, honest), (caught, bugs) = (map(int, share) for share in shares[:2])
    assert accused == 0 and honest >= 500 and bugs >= 500 and caught >= 0.95 * bugs
