"""Threads, cores, terminals and CPUs."""

import os
import platform
import pty
import re
import select
import shutil
import subprocess

import pytest
from conftest import MINIAPP, MPIEXEC, ROOT, Bench, read_cases

CORES = len(os.sched_getaffinity(0))
FREE = {name: value for name, value in os.environ.items() if not name.startswith("OMP_")}
UNBOUND = FREE | {
    "OMPI_MCA_hwloc_base_binding_policy": "none",
    "PRTE_MCA_hwloc_default_binding_policy": "none",
}


@pytest.fixture
def threaded(bench: Bench) -> Bench:
    bench.require_backend("openmp")
    return bench


@pytest.mark.parametrize("ranks", [1, 2, 3])
def test_ranks_share_the_cores(threaded: Bench, ranks: int) -> None:
    threaded.run(threaded.deck("kernel: sum | n: 9"), ranks=ranks, env=UNBOUND)
    assert read_cases(threaded.folder / "deck.h5")[0]["threads"] == max(CORES // ranks, 1)


def test_the_users_choice_of_threads_is_obeyed(threaded: Bench) -> None:
    output = threaded.run("info", env=FREE | {"OMP_NUM_THREADS": str(CORES + 1)}).stdout
    assert f"{CORES + 1} threads each" in output and "Cores are shared" in output
    assert f"{CORES} thread" in threaded.run("info", env=FREE | {"OMP_PROC_BIND": "true"}).stdout


@pytest.mark.skipif(CORES < 2, reason="needs two cores")
def test_idle_cores_come_with_the_mend(threaded: Bench) -> None:
    def bind() -> None:
        os.sched_setaffinity(0, [min(os.sched_getaffinity(0))])

    output = threaded.run("info", env=FREE, preexec_fn=bind).stdout
    assert "bound to 1 core" in output and "Cores are idle" in output and "--map-by" in output


@pytest.mark.parametrize("ranks", [0, 2])
def test_a_terminal_shows_progress(bench: Bench, ranks: int) -> None:
    if ranks and b"OpenRTE" not in subprocess.check_output([MPIEXEC, "--version"]):
        pytest.skip("MPICH gives ranks no terminal, and Open MPI 5 passes on only whole lines")
    deck = bench.deck("kernel: integrate | integrand: sin(x) | interval: [0, 1] | n: 1e13")
    screen, terminal = pty.openpty()
    command = bench.command(deck, ranks=ranks)
    job = subprocess.Popen(command, cwd=bench.folder, stdout=terminal, stderr=terminal)
    os.close(terminal)
    seen = b""
    try:
        while b" s)" not in seen and select.select([screen], [], [], 120)[0]:
            seen += os.read(screen, 1000)
    finally:
        job.terminate()
        job.wait()
    assert b"case 1 of 1" in seen


def test_the_scaling_script_runs_and_compares(threaded: Bench) -> None:
    deck = threaded.deck("kernel: dot | n: 1e5 | sum: [naive, kahan]")
    script = [str(ROOT / "scripts/scaling"), deck, "--ranks", "1,2", "--threads", "1,2"]
    options = ["--weak", "n=50000", "--oversubscribe", "--miniapp", MINIAPP, "--folder", "study"]
    output = subprocess.check_output(script + options, cwd=threaded.folder, text=True)
    assert "The digests agree" in output
    page = (threaded.folder / "study/report.html").read_text()
    assert "Strong scaling" in page and "Weak scaling" in page and "Digests by back end" in page
    # The weak runs on two cores have the strong runs' size. Each chart has 2 modes on 4 set-ups.
    charts = [
        part.split("</figure>")[0] for part in page.split("<figure>") if " scaling" in part[:30]
    ]
    assert [chart.count("<tr>") - 1 for chart in charts] == [8, 8]


@pytest.mark.skipif(
    platform.machine() != "x86_64" or not shutil.which("qemu-x86_64"), reason="needs qemu-user"
)
def test_an_older_cpu_gets_a_message(bench: Bench) -> None:
    if "sanitize" in bench.run("info").stdout:
        pytest.skip("AddressSanitizer cannot run under qemu")
    command = ["qemu-x86_64", "-cpu", "Nehalem", MINIAPP, "info"]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    assert done.returncode == 3 and "needs a CPU with avx" in done.stderr


@pytest.mark.skipif(
    platform.machine() != "x86_64" or not shutil.which("qemu-x86_64"), reason="needs qemu-user"
)
def test_a_cpu_without_avx512_gives_the_golden_digests(bench: Bench) -> None:
    """One stray wide instruction in shared code would stop it."""
    info = bench.run("info").stdout
    if "sanitize" in info or not re.search(r"^flags .*avx2", info, re.MULTILINE):
        pytest.skip("needs the avx2 target, and no AddressSanitizer")
    command = ["qemu-x86_64", "-cpu", "Haswell", MINIAPP]
    output = subprocess.check_output([*command, "info"], text=True, stderr=subprocess.DEVNULL)
    assert re.search(r"simd_bytes +32", output)
    subprocess.check_output([*command, "check"], stderr=subprocess.DEVNULL)


def test_samesum_cpu_lowers_the_width_or_is_refused(bench: Bench) -> None:
    if re.search(r"^flags .*avx2", bench.run("info").stdout, re.MULTILINE):
        lowered = bench.run("info", env=os.environ | {"SAMESUM_CPU": "avx2"}).stdout
        assert re.search(r"simd_bytes +32", lowered)
    refusal = bench.run("info", status=2, env=os.environ | {"SAMESUM_CPU": "avx3"}).stderr
    assert "SAMESUM_CPU is 'avx3'" in refusal


def test_a_run_without_a_launcher_needs_no_shared_folder(bench: Bench) -> None:
    """Runs that start together would race to make and remove it. Here it cannot be made."""
    (bench.folder / "file").touch()
    blocked = os.environ | {"OMPI_MCA_orte_tmpdir_base": str(bench.folder / "file" / "folder")}
    bench.run(bench.deck("kernel: dot | n: 10"), env=blocked)
    assert {path.name for path in bench.folder.iterdir()} == {"file", "deck.yaml", "deck.h5"}


@pytest.mark.parametrize("ranks", [0, 2])
def test_a_bad_option_for_kokkos_is_bad_input(bench: Bench, ranks: int) -> None:
    """Kokkos 3 throws on it, and later versions abort."""
    errors = bench.run("info", "--kokkos-device-id=first", ranks=ranks, status=2).stderr
    assert "miniapp: Kokkos cannot start" in errors
