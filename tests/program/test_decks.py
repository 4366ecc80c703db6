"""Decks that work, and the file they write."""

import math
import struct
from fractions import Fraction

import h5py
import numpy as np
import pytest
from conftest import REPRODUCIBLE, ROOT, Bench, read_cases


def test_pi_shows_naive_collapsing_while_the_others_hold(bench: Bench) -> None:
    output = bench.run(ROOT / "inputs/pi.yaml", "--set", "repeats=1", ranks=2).stdout
    cases = read_cases(bench.folder / "pi.h5")
    assert len(cases) == 30
    for case in (case for case in cases if case["n"] == 10**8):
        collapses = case["sum"] == "naive" and case["precision"] == "f32"
        assert (abs(case["result"] - math.pi) > 0.1) == collapses
        assert collapses or abs(case["total_error"]) < 1e-6
        assert case["digest"] in output
    assert output.count("Wrote 30 cases to pi.h5") == 1
    assert "\r" not in output and "\033" not in output


@pytest.mark.parametrize(
    "name", ["matvec", "gemm", "spmv", "axis", "accuracy", "scaling", "digests"]
)
def test_shipped_decks_run(bench: Bench, name: str) -> None:
    has_blas = "blas" in bench.run("info").stdout
    modes = [] if has_blas else ["--set", "sum=exact"]
    bench.run(ROOT / f"inputs/{name}.yaml", "--set", "n=20", *modes)
    assert read_cases(bench.folder / f"{name}.h5")


def test_the_file_has_the_documented_form(bench: Bench) -> None:
    text = "kernel: gemm | m: 2 | n: 3 | k: 4 | batch: 5 | precision: single | repeats: 7"
    (case,) = bench.cases(text)
    assert case["result"].shape == (5, 2, 3) and case["result"].dtype == np.float32
    assert len(case["seconds"]) == len(case["communication_seconds"]) == 7
    expected = {"kernel": "gemm", "sum": "exact", "precision": "f32", "layout": "right"}
    assert expected.items() <= case.items()
    assert (case["m"], case["n"], case["k"], case["batch"], case["ranks"]) == (2, 3, 4, 5, 1)
    assert case["max_ulps"] == 0 and case["bound"] > 0 and case["condition"] >= 1
    with h5py.File(bench.folder / "out.h5") as file:
        assert list(file) == ["cases"] and list(file["cases"]) == ["000000"]
        assert (file.attrs["format_version"], file.attrs["complete"]) == (1, 1)
        assert file.attrs["deck"] == (bench.folder / "deck.yaml").read_text()
        for name in "command commit compiler flags kokkos_version mpi_version hosts cpu".split():
            assert file.attrs[name]


def test_the_digest_is_the_documented_one(bench: Bench) -> None:
    def scramble(z: int) -> int:
        for shift, factor in ((30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB)):
            z = (z ^ z >> shift) * factor % 2**64
        return z ^ z >> 31

    (case,) = bench.cases("kernel: gemm | m: 2 | n: 3 | layout: left")
    words = struct.unpack("<6Q", case["result"].tobytes())
    total = sum(scramble((bits + scramble(i + 1)) % 2**64) for i, bits in enumerate(words))
    assert case["digest"] == f"{total % 2**64:016x}"


@pytest.mark.parametrize(
    "problem",
    [
        "kernel: [sum, dot] | n: [0, 3, 70001] | data: [normal, ill_conditioned]",
        "kernel: integrate | integrand: sin(x)^2 | interval: [0, pi] | n: [1, 50001]",
        "kernel: matvec | m: [0, 3, 61] | n: [3, 90001] | layout: [right, left]",
        "kernel: gemm | m: [2, 29] | n: 17 | k: [0, 300] | layout: [right, left]",
        "kernel: [matvec, gemm] | n: 5 | batch: [2, 9] | data: ill_conditioned",
    ],
)
def test_results_do_not_depend_on_ranks(bench: Bench, problem: str) -> None:
    text = f"{problem} | sum: {REPRODUCIBLE} | precision: f32 | repeats: 1"
    alone = bench.cases(text)
    for ranks in (4, 5):
        for one, many in zip(alone, bench.cases(text, ranks=ranks), strict=True):
            assert one["result"].tobytes() == many["result"].tobytes()
            for name in ("digest", "problem_digest", "max_ulps", "bound", "worst_at"):
                assert np.array_equal(one.get(name, []), many.get(name, []))


def test_baselines_keep_their_bounds_across_ranks(bench: Bench) -> None:
    modes = "[naive, blas]" if "blas" in bench.run("info").stdout else "naive"
    for problem in ("kernel: [dot, matvec] | m: 2 | n: 200000", "kernel: gemm | n: 7 | k: 600"):
        for case in bench.cases(f"{problem} | sum: {modes} | layout: [right, left]", ranks=4):
            assert case["broke_bound"] == 0 and case["relative_error"] < 1e-11


def test_relative_errors_survive_totals_that_overflow(bench: Bench) -> None:
    a = np.random.default_rng(1).uniform(size=(64, 100))
    found = []
    for exponent in (0, 1016):
        np.save(bench.folder / "a.npy", np.ldexp(a, exponent))
        found += bench.cases("kernel: matvec | a: {file: a.npy} | b: ones | sum: naive")
    for name in ("relative_error", "relative_bound", "condition"):
        assert found[1][name] == pytest.approx(found[0][name], rel=1e-6, abs=0), name
        assert found[0][name] > 0


def test_verify_finds_the_worst_output(bench: Bench) -> None:
    a = np.random.default_rng(1).normal(size=(6, 500))
    np.save(bench.folder / "a.npy", a)
    (case,) = bench.cases("kernel: matvec | a: {file: a.npy} | b: ones | sum: naive")
    exact = np.array([float(sum(map(Fraction, row))) for row in a])
    ulps = np.abs(case["result"] - exact) / np.spacing(np.abs(exact))
    assert (case["max_ulps"], *case["worst_at"]) == (ulps.max(), ulps.argmax())
    assert case["bound"] == pytest.approx(500 * 2.0**-53 * np.abs(a[ulps.argmax()]).sum(), 1e-2)
    assert case["condition"] == pytest.approx(np.abs(a).sum() / np.abs(exact).sum())


def test_overflow_in_naive_is_reported_and_breaks_no_bound(bench: Bench) -> None:
    output = bench.output("kernel: sum | a: {values: [1e308, 1e308, -1e308]} | sum: [naive, kahan]")
    assert output.count("overflowed") == 1
    assert [case["result"] for case in read_cases(bench.folder / "out.h5")] == [math.inf, 1e308]


def test_values_sweeps_and_settings(bench: Bench) -> None:
    text = "kernel: gemm | a: {values: [[1, 2], [3, 4]]} | b: {values: [[2^-1], [-.inf]]}"
    assert bench.result(text).tolist() == [[-math.inf], [-math.inf]]
    settings = ["--set", "sum=[kahan,exact]", "--set", "N=[1e3, 1_000, 2^10]", "--set", "seed=null"]
    cases = bench.cases("kernel: sum | n: 5 | a: ones | seed: [1, 2]", *settings)
    assert [case["result"] for case in cases] == [1000] * 4 + [1024] * 2
    (case,) = bench.cases("kernel: dot | n: 9 | store: false | verify: no")
    assert "digest" in case and "result" not in case and "max_ulps" not in case


def test_ill_conditioned_on_one_operand_conditions_the_product(bench: Bench) -> None:
    cases = bench.cases(
        "kernel: dot | n: 999 | a: {pattern: ill_conditioned, condition: [1e9, 1e30]}"
    )
    assert [round(math.log10(case["condition"])) for case in cases] == [9, 30]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_decks_as_people_save_them(bench: Bench, encoding: str) -> None:
    text = "# Größe\r\n---\r\nKernel: SUM\r\nN: 1E3  # points\r\nA: Ones\r\nVerify: TRUE\r\n"
    (bench.folder / "my deck.yml").write_bytes(text.encode(encoding))
    bench.run("my deck.yml")
    assert read_cases(bench.folder / "my deck.h5")[0]["result"] == 1000


def test_dry_run_lists_cases_and_memory_and_writes_nothing(bench: Bench) -> None:
    deck = bench.deck("kernel: sum | n: 2^27 | sum: [kahan, exact] | verify: false")
    assert bench.run(deck, "--dry-run", ranks=2).stdout.count("512 MiB per rank") == 2
    assert not list(bench.folder.glob("*.h5"))


@pytest.mark.parametrize("ranks", [1, 3, 6])
def test_check_passes(bench: Bench, ranks: int) -> None:
    assert " passed, 0 failed" in bench.run("check", ranks=ranks).stdout


def test_help_and_version_print_once(bench: Bench) -> None:
    assert bench.run("--help", ranks=2).stdout.count("same bits everywhere") == 1
    assert bench.run("--version").stdout.startswith("miniapp 0.")
