"""miniapp compare as a gate."""

import csv
import re
import shutil

import h5py
import numpy as np
import pytest
from conftest import ROOT, Bench, read_cases

DECK = "kernel: [dot, matvec] | m: 3 | n: 200000 | sum: [naive, kahan] | precision: f32"


def two_runs(bench: Bench, text: str, *changes: str) -> None:
    bench.run(bench.deck(text), "-o", "a.h5")
    bench.run("deck.yaml", "-o", "b.h5", *changes, ranks=3)


def test_runs_on_different_ranks_and_layouts_pass(bench: Bench) -> None:
    two_runs(bench, DECK, "--set", "layout=left")
    output = bench.run("compare", "a.h5", "b.h5", ranks=2).stdout
    assert output.count("kahan [") == 2 and output.count("time B/A") == 4
    assert "within bounds, up to" in output and "0 different" in output
    assert "agree" not in output


def test_one_changed_bit_fails_with_its_coordinates(bench: Bench) -> None:
    two_runs(bench, DECK)
    with h5py.File(bench.folder / "b.h5", "r+") as file:
        result = file["cases/000003/result"]
        result[2] = np.nextafter(result[2], np.float32("inf"))
        file.attrs["compiler"] = "Other 1.0"
    output = bench.run("compare", "a.h5", "b.h5", status=1).stdout
    assert "DIFFERENT in 1 of 3" in output and "at (2), counting from 0" in output
    assert "| Other 1.0" in output


def test_a_baseline_beyond_its_bounds_fails(bench: Bench) -> None:
    two_runs(bench, DECK)
    with h5py.File(bench.folder / "b.h5", "r+") as file:
        file["cases/000000/result"][()] += 3 * file["cases/000000"].attrs["bound"]
    assert "1 different" in bench.run("compare", "a.h5", "b.h5", status=1).stdout


def test_digests_serve_without_stored_values(bench: Bench) -> None:
    two_runs(bench, DECK, "--set", "store=false")
    assert "same digest" in bench.run("compare", "a.h5", "b.h5").stdout
    with h5py.File(bench.folder / "b.h5", "r+") as file:
        file["cases/000001"].attrs["digest"] = "0" * 16
    assert "DIFFERENT digests" in bench.run("compare", "a.h5", "b.h5", status=1).stdout


def test_unpaired_cases_are_listed_and_fail_unless_excused(bench: Bench) -> None:
    two_runs(bench, "kernel: sum | n: [5, 6]", "--set", "n=[6, 7]")
    assert "The common cases agree" in bench.run("compare", "a.h5", "b.h5", "--common").stdout
    output = bench.run("compare", "a.h5", "b.h5", status=1).stdout
    assert "agree" not in output and "--common" in output
    assert "only in a.h5: sum of normal, 5" in output and "only in b.h5: sum of normal, 7" in output
    bench.run("deck.yaml", "-o", "c.h5", "--set", "seed=2")
    assert "No pair" in bench.run("compare", "a.h5", "c.h5", "--common", status=1).stdout


def test_an_unfinished_run_fails_even_against_itself(bench: Bench) -> None:
    two_runs(bench, "kernel: sum | n: [5, 6]")
    assert "The files agree" in bench.run("compare", "a.h5", "b.h5").stdout
    with h5py.File(bench.folder / "a.h5", "r+") as file:
        file.attrs["complete"] = 0
    with h5py.File(bench.folder / "b.h5", "r+") as file:
        del file["cases/000001"]
    for name in ("a.h5", "b.h5"):
        output = bench.run("compare", name, name, status=1).stdout
        assert "not complete" in output and "agree" not in output
    bench.run("compare", "a.h5", "b.h5", "--common")


@pytest.mark.parametrize("setting", ["store=true", "store=false", "verify=false"])
def test_baselines_that_are_far_apart_never_agree(bench: Bench, setting: str) -> None:
    """In f32 each rank's running sum of ones sticks at 2^24."""
    bench.require_backend("serial")
    text = "kernel: integrate | integrand: 1 | interval: [0, 1] | n: 6e7 | precision: f32"
    bench.deck(text + " | backend: serial | sum: [naive, kahan] | repeats: 1")
    for ranks in (1, 2):
        bench.run("deck.yaml", "--set", setting, "-o", f"{ranks}.h5", ranks=ranks)
    output = bench.run("compare", "1.h5", "2.h5").stdout
    assert re.search(r"not checked.*\n +0.279\d+ and 0.559", output) and "agree" not in output
    with h5py.File(bench.folder / "2.h5", "r+") as file:
        del file["cases/000001"]
    assert "No pair" in bench.run("compare", "1.h5", "2.h5", "--common", status=1).stdout


def test_the_same_bits_do_not_excuse_a_broken_bound(bench: Bench) -> None:
    bench.output("kernel: sum | n: 9")
    with h5py.File(bench.folder / "out.h5", "r+") as file:
        file["cases/000000"].attrs["broke_bound"] = 1
    assert "1 different" in bench.run("compare", "out.h5", "out.h5", status=1).stdout


def test_files_pair_by_their_values(bench: Bench) -> None:
    for run, name, values in (("a", "x", [1.0, 2]), ("b", "y", [1.0, 2]), ("c", "x", [2.0, 1])):
        np.save(bench.folder / f"{name}.npy", values)
        bench.run(bench.deck(f"kernel: sum | a: {{file: {name}.npy}}"), "-o", f"{run}.h5")
    bench.run("compare", "a.h5", "b.h5")
    bench.run("compare", "a.h5", "c.h5", status=1)


def test_other_files_are_refused(bench: Bench) -> None:
    bench.output("kernel: sum | n: 1")
    assert "deck.yaml: cannot read" in bench.run("compare", "out.h5", "deck.yaml", status=2).stderr
    with h5py.File(bench.folder / "out.h5", "r+") as file:
        file.attrs["format_version"] = 2
    assert "its format is 2" in bench.run("compare", "out.h5", "out.h5", status=2).stderr


def test_a_missing_or_mistyped_attribute_is_never_zero(bench: Bench) -> None:
    two_runs(bench, "kernel: sum | n: 9")
    with h5py.File(bench.folder / "a.h5", "r+") as file:
        del file["cases/000000"].attrs["reproducible"]
    with h5py.File(bench.folder / "b.h5", "r+") as file:
        file["cases/000000"].attrs["broke_bound"] = "1"
    assert "`reproducible` of case 0" in bench.run("compare", "a.h5", "a.h5", status=2).stderr
    assert "`broke_bound` of case 0" in bench.run("report", "b.h5", "--csv", status=2).stderr


def test_a_file_of_format_1_still_reads_and_agrees(bench: Bench) -> None:
    """The fixture is never regenerated: later versions must read it as it is."""
    shutil.copy(ROOT / "tests/program/format-1.h5", bench.folder)
    with h5py.File(bench.folder / "format-1.h5") as file:
        bench.run(bench.deck(file.attrs["deck"]), "-o", "today.h5")
        count = len(file["cases"])
    for old, new in zip(
        *(read_cases(bench.folder / f"{name}.h5") for name in ("format-1", "today")), strict=True
    ):
        assert {name: type(new[name]) for name in old} == {name: type(old[name]) for name in old}
    output = bench.run("compare", "format-1.h5", "today.h5").stdout
    assert output.count("time B/A") == count and "Unpaired" not in output
    assert len(bench.run("report", "format-1.h5", "--csv").stdout.splitlines()) == count + 1


def test_speed_is_gated_and_pairs_are_listed_as_csv(bench: Bench) -> None:
    bench.run(bench.deck("kernel: sum | n: [5, 6]"), "-o", "a.h5")
    bench.run("deck.yaml", "-o", "b.h5", "--set", "n=[5, 6, 7]")
    for name, times in (("a.h5", [1.0, 1.0]), ("b.h5", [0.5, 1.5])):
        with h5py.File(bench.folder / name, "r+") as file:
            for case, seconds in zip(file["cases"].values(), times, strict=False):
                case["seconds"][:] = seconds
    gate = ("compare", "a.h5", "b.h5", "--common", "--max-slowdown")
    bench.run(*gate, 1.5)
    bench.run("compare", "b.h5", "a.h5", "--common", "--max-slowdown", 1.5, status=1)
    output = bench.run(*gate, 1.4, "--csv", "pairs.csv", status=1).stdout
    assert output.count("TOO SLOW") == 1 and "fails on speed" in output
    printed = bench.run(*gate, 1.4, "--csv", status=1).stdout
    assert printed == (bench.folder / "pairs.csv").read_text()
    rows = csv.DictReader(printed.splitlines())
    assert [(r["case_a"], r["slowdown"], r["agreement"], r["too_slow"]) for r in rows] == [
        ("0", "0.5", "same bits", "0"),
        ("1", "1.5", "same bits", "1"),
        ("", "", "unpaired", "0"),
    ]
    for ratio in ("0", "nan", "fast", ""):
        assert "--max-slowdown" in bench.run(*gate, ratio, status=2).stderr
    (bench.folder / "mine.csv").write_text("1,2\n")
    assert "did not write it" in bench.run(*gate, 2, "--csv", "mine.csv", status=2).stderr
