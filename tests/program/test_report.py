"""Reports, CSV, and the experiment on data dependence."""

import csv
import io
import json
import os
import re
import shutil
import subprocess
from pathlib import Path

import h5py
import numpy as np
import pytest
from conftest import ROOT, Bench, read_cases

EXPERIMENT = "kernel: gemm | n: 32 | data: [zeros, subnormal] | rounds: 10 | visit: 0.002"
NASTY = "<img src=x onerror=alert(1)>&.csv"

# Added to a copy of the page, to report what the browser laid out.
PROBE = """<script>
const outside = (inner, outer) => inner.left < outer.left - 1 || inner.right > outer.right + 1;
document.querySelectorAll("details").forEach(fold => fold.open = true);
const charts = [...document.querySelectorAll("figure > svg")];
document.title = JSON.stringify({
  charts: charts.filter(chart => chart.getBoundingClientRect().height > 50).length,
  clipped: charts.flatMap(chart => [...chart.querySelectorAll("text")].filter(
    text => outside(text.getBoundingClientRect(), chart.getBoundingClientRect()))).length,
  scrolled: innerWidth < 1000 ? 0 : [...document.querySelectorAll(".scroll")].filter(
    box => !box.closest("figure") && box.scrollWidth > box.clientWidth).length,
  images: document.images.length,
  requests: performance.getEntriesByType("resource").length,
  overflows: document.documentElement.scrollWidth > innerWidth});
</script>"""


@pytest.fixture(scope="module")
def page(tmp_path_factory: pytest.TempPathFactory) -> Path:
    bench = Bench(tmp_path_factory.mktemp("report"))
    (bench.folder / NASTY).write_text("1\n2\n")
    bench.run(bench.deck(f"# </td><script> | kernel: sum | a: {{file: '{NASTY}'}}"), "-o", "0.h5")
    judged = f"kernel: matvec | n: 2 | judge: [{{file: '{NASTY}'}}]"
    bench.run(bench.deck(judged), "-o", "judged.h5", status=1)
    bench.run(ROOT / "inputs/accuracy.yaml", "--set", "n=[100, 1000]", "-o", "1.h5")
    bench.run(bench.deck(f"# {'wider than a page ' * 20} | {EXPERIMENT}"), "-o", "2.h5")
    for ranks in (1, 3):
        bench.run(ROOT / "inputs/digests.yaml", "--set", "n=1e6", "-o", f"r{ranks}.h5", ranks=ranks)
    bench.run("report", *sorted(bench.folder.glob("*.h5")), "-o", "report.html")
    return bench.folder / "report.html"


def test_the_page_has_each_study_and_escapes_text(page: Path) -> None:
    text = page.read_text()
    assert len(re.findall("<h2>", text)) == 9
    assert re.findall('href="#(.*?)"', text) == re.findall('<section id="(.*?)"', text) != []
    findings = text.split("<nav>")[0].split("<li")[1:]
    assert "judged result failed" in findings[0] and any("bits of naive" in f for f in findings)
    axis = text.split("<figcaption>Strong scaling")[1].split(">cores (ranks")[0]
    ticks = re.findall(">([^<]+)</text>", axis)
    assert ticks and all(tick.isdigit() for tick in ticks)
    assert "<script" not in text and "<img" not in text and "http:" not in text
    assert not re.search(r'd="[^"]*(nan|inf)', text)
    grid = text.split("<h2>Digests by back end")[1].split("</table>")[0]
    changed = [row for row in grid.split("<tr>") if 'class="changed"' in row]
    assert len(changed) == 1 and "<td>naive</td>" in changed[0]


@pytest.mark.skipif(not shutil.which("chromium"), reason="needs chromium")
@pytest.mark.parametrize("width", [500, 1300])
def test_a_browser_lays_it_out(page: Path, width: int) -> None:
    probed = page.with_name("probed.html")
    probed.write_text(re.sub("<meta http-equiv[^>]*>", "", page.read_text()) + PROBE)
    quiet = "gpu quic background-networking component-update sync".split()
    command = [
        "chromium",
        "--headless",
        "--no-first-run",
        f"--window-size={width},900",
        "--dump-dom",
    ]
    command += [f"--disable-{feature}" for feature in quiet]
    command += [f"--user-data-dir={page.parent / 'profile'}", probed.as_uri()]
    command += ["--no-sandbox"] if os.geteuid() == 0 else []
    dom = subprocess.check_output(command, text=True, stderr=subprocess.DEVNULL, timeout=120)
    layout = json.loads(dom.split("<title>")[1].split("</title>")[0])
    charts = page.read_text().count("<figure>")
    assert layout == {
        "charts": charts,
        "clipped": 0,
        "scrolled": 0,
        "images": 0,
        "requests": 0,
        "overflows": False,
    }


def test_a_page_shows_only_what_its_files_support_and_replaces_only_a_page(bench: Bench) -> None:
    bench.output("kernel: sum | n: 9")
    for _ in range(2):
        bench.run("report", "out.h5", "-o", "report.html")
    assert "<svg" not in (bench.folder / "report.html").read_text()
    assert "did not write it" in bench.run("report", "out.h5", "-o", "deck.yaml", status=2).stderr
    bench.run("report", "out.h5", "-o", "out.h5", "--force", status=2)


def test_a_failed_port_never_looks_clean(bench: Bench) -> None:
    def stored() -> list[tuple[str, str]]:
        with h5py.File(bench.folder / "out.h5") as file:
            return [(v.attrs["result"], v.attrs["verdict"]) for v in file["verdicts"].values()]

    def shown() -> list[bool]:
        bench.run("report", "out.h5", "-o", "page.html", "--csv", "cases.csv")
        rows = list(csv.DictReader(io.StringIO((bench.folder / "cases.csv").read_text())))
        page = (bench.folder / "page.html").read_text()
        return [
            [row["verdict"] for row in rows] == ["wrong", "wrong"],
            "1 of 2 judged results failed" in page and "never written" in page,
            "bad.npy is wrong" in bench.run("compare", "out.h5", "out.h5").stdout,
        ]

    text = "kernel: matvec | n: 8 | sum: [exact, kahan]"
    right = bench.cases(text)[0]["result"]
    np.save(bench.folder / "good.npy", right)
    np.save(bench.folder / "bad.npy", np.pad(right[:4], (0, 4)))
    bench.output(text + " | judge: [{file: good.npy}, {file: bad.npy}]", ranks=2, status=1)
    resume = ("deck.yaml", "-o", "out.h5", "--resume")
    assert all(shown())
    bench.run(*resume, status=1)
    assert "bad.npy is wrong" in bench.run(*resume, "--set", "judge=null").stdout
    assert stored() == [("good.npy", "correctly rounded"), ("bad.npy", "wrong")] and all(shown())
    np.save(bench.folder / "bad.npy", right)
    bench.run(*resume)
    assert [verdict for _, verdict in stored()] == ["correctly rounded"] * 2 and not any(shown())


def test_csv_from_runs_and_reports(bench: Bench) -> None:
    deck = bench.deck("kernel: integrate | integrand: -x | interval: [0, 1] | n: [1, 2]")
    printed = bench.run("--csv", deck).stdout
    rows = list(csv.DictReader(io.StringIO(printed)))
    assert [(row["n"], row["value"]) for row in rows] == [("1", "-0.5"), ("2", "-0.5")]
    assert rows[0]["data"] == "'-x on [0, 1]"
    bench.run("report", "deck.h5", "--csv", "cases.csv")
    assert (bench.folder / "cases.csv").read_text() == printed


def test_an_experiment_adds_its_control_and_gives_intervals(bench: Bench) -> None:
    output = bench.output(EXPERIMENT, ranks=2)
    normal, control, zeros, _ = cases = read_cases(bench.folder / "out.h5")
    assert (normal["data"], control["data"]) == ("normal", "normal (control)")
    assert normal["digest"] == control["digest"] and not zeros["result"].any()
    for case in cases[1:]:
        ratios = case["seconds"] / normal["seconds"]
        assert len(ratios) == 10 and case["ratio_low"] in ratios and case["ratio_high"] in ratios
        spans_one = case["ratio_low"] <= 1 <= case["ratio_high"]
        assert not spans_one or case["finding"] in ("no measurable difference", "inconclusive")
        assert "clock_mhz" in case or "does not report clock_mhz" in output


def test_the_h5py_example_in_the_manual(bench: Bench, capsys: pytest.CaptureFixture[str]) -> None:
    bench.run(ROOT / "inputs/pi.yaml", "--set", "n=100")
    example = (ROOT / "docs/results.md").read_text().split("```python\n")[1].split("```")[0]
    exec(example.replace('"pi.h5"', repr(str(bench.folder / "pi.h5"))), {})
    assert capsys.readouterr().out.count("3.1416") >= 10
