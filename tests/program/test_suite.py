"""miniapp suite. Its figures are derived again from the stored times."""

import re
from pathlib import Path

import h5py
import numpy as np
import pytest
from conftest import Bench, read_cases


def test_the_suite_runs_everything_and_its_figures_follow_from_its_file(bench: Bench) -> None:
    output = bench.run("suite", "--small", ranks=2).stdout
    cases = read_cases(bench.folder / "suite.h5")
    with h5py.File(bench.folder / "suite.h5") as file:
        machine = dict(file.attrs)
    has_blas = "blas" in bench.run("info").stdout
    assert " passed, 0 failed" in output and machine["complete"]
    assert len({(case["problem"], case["sum"]) for case in cases}) == 70 + 8 * has_blas
    assert machine["blas"] in output if has_blas else "has no blas mode" in output

    rows = [line for line in output.splitlines() if re.search(r" G\w+/s  ", line)]
    times = {(case["problem"], case["sum"]): np.median(case["seconds"]) for case in cases}
    terms_a_second = []
    for case, row in zip(cases, rows, strict=True):
        seconds = times[case["problem"], case["sum"]]
        *shares, spread = [float(share) / 100 for share in re.findall(r"(\S+)%", row)]
        assert spread == pytest.approx(np.ptp(case["seconds"]) / seconds, 0.01)
        if case["kernel"] == "gemm" or case["rate_unit"] == "GB/s":
            limit = f"gemm_rate_{case['precision']}" if case["kernel"] == "gemm" else "bandwidth"
            assert shares == pytest.approx([case["work"] / seconds / 1e9 / machine[limit]], 0.01)
        if blas := times.get((case["problem"], "blas")):
            assert f" {seconds / blas:.2f} " in row
        if case["sum"] == "exact":
            terms = case.get("entries", case["n"] * case.get("m", 1) * case.get("k", 1))
            terms_a_second.append(terms / seconds / 1e9)
    (merit,) = re.findall(r"figure of merit is (\S+) Gterm/s", output)
    assert float(merit) == pytest.approx(np.exp(np.mean(np.log(terms_a_second))), 0.01)

    assert "the file exists" in bench.run("suite", "-o", "suite.h5", status=2).stderr
    assert f"figure of merit is {merit} " in page_of(bench).read_text()
    with h5py.File(bench.folder / "suite.h5", "r+") as file:
        del file["cases/000004"]
    assert "has no figure of merit" in page_of(bench).read_text()


def page_of(bench: Bench) -> Path:
    bench.run("report", "suite.h5", "-o", "suite.html")
    return bench.folder / "suite.html"
