"""Stopped jobs, failing machines, and earlier files that must survive them."""

import itertools
import os
import random
import resource
import signal
import subprocess
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress

import numpy as np
import pytest
from conftest import Bench, is_complete, needs_strace, read_cases

# Its last case would run for hours.
ENDLESS = "kernel: integrate | integrand: sin(x) | interval: [0, 1] | n: [10, 20, 1e13]"
MANY = f"kernel: gemm | n: {list(range(40, 70))} | sum: [kahan, exact] | repeats: 20"


@contextmanager
def running(
    bench: Bench, text: str, rows: int, ranks: int = 0
) -> Iterator["subprocess.Popen[str]"]:
    """Yields once so many rows of the table have been printed."""
    with subprocess.Popen(
        bench.command(bench.deck(text), ranks=ranks),
        cwd=bench.folder,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
    ) as job:
        try:
            assert job.stdout
            while rows > 0:
                line = job.stdout.readline()
                assert line, "the job ended early"
                rows -= line.endswith(" yes\n")
            yield job
        finally:
            job.terminate()


def ranks_of(launcher: "subprocess.Popen[str]") -> list[int]:
    """They are the launcher's children, or with MPICH those of its proxy."""
    children = subprocess.check_output(["pgrep", "-P", str(launcher.pid)], text=True).split()
    parents = ",".join([str(launcher.pid), *children])
    found = subprocess.check_output(["pgrep", "-P", parents, "miniapp"])
    return [int(pid) for pid in found.split()]


@pytest.mark.parametrize("ranks", [0, 2])
@pytest.mark.parametrize("stop", [signal.SIGTERM, signal.SIGUSR1])
def test_a_signal_ends_a_long_case_and_keeps_the_others(
    bench: Bench, stop: int, ranks: int
) -> None:
    with running(bench, ENDLESS, 2, ranks) as job:
        # Rank 0 hears last, as it may on several nodes.
        for pid in reversed(ranks_of(job)) if ranks else [job.pid]:
            time.sleep(0.05)
            os.kill(pid, stop)
        assert "add --resume" in job.communicate(timeout=120)[0]
    assert job.returncode == 128 + stop
    assert len(read_cases(bench.folder / "deck.h5")) == 2
    assert not is_complete(bench.folder / "deck.h5")


def test_a_lost_rank_ends_the_job(bench: Bench) -> None:
    with running(bench, ENDLESS, 2, ranks=3) as job:
        os.kill(ranks_of(job)[-1], signal.SIGKILL)
        assert job.communicate(timeout=120)[0] and job.returncode != 0
    assert len(read_cases(bench.folder / "deck.h5")) == 2


@pytest.mark.parametrize("seed", range(6))
def test_a_killed_job_resumes_on_other_ranks(bench: Bench, seed: int) -> None:
    expected = bench.cases(MANY, "--set", "repeats=1")
    with running(bench, MANY, 3, ranks=seed % 2 * 2) as job:
        victims = ranks_of(job) if seed % 2 else [job.pid]
        time.sleep(random.Random(seed).uniform(0, 0.02))
        for pid in victims:
            with suppress(ProcessLookupError):  # The launcher may kill the others first.
                os.kill(pid, signal.SIGKILL)
        job.communicate(timeout=120)
    kept = read_cases(bench.folder / "deck.h5")
    assert len(kept) >= 3
    assert len(kept) == len(expected) or not is_complete(bench.folder / "deck.h5")
    bench.run("deck.yaml", "--resume", ranks=2 - seed % 2)
    resumed = read_cases(bench.folder / "deck.h5")
    assert is_complete(bench.folder / "deck.h5")
    for case, right in zip(resumed, expected, strict=True):
        assert np.array_equal(case["result"], right["result"])
    assert np.array_equal(kept[0]["seconds"], resumed[0]["seconds"])


@needs_strace
@pytest.mark.parametrize("call", ["pwrite64", "ftruncate"])
def test_a_kill_at_any_write_loses_no_finished_case(bench: Bench, call: str) -> None:
    expected = bench.cases("kernel: matvec | n: [3, 4] | repeats: 1")
    path = bench.folder / "deck.h5"
    kept_before = 0
    for nth in itertools.count(1):
        killer = ["strace", "-o", os.devnull, "-e", f"inject={call}:signal=KILL:when={nth}"]
        command = killer + bench.command("deck.yaml")
        if subprocess.run(command, cwd=bench.folder, check=False).returncode == 0:
            break
        if not path.exists() or path.stat().st_size == 0:
            path.unlink(missing_ok=True)
            continue
        kept = len(read_cases(path))
        assert kept >= kept_before and (kept == 2 or not is_complete(path))
        kept_before = kept
        bench.run("deck.yaml", "--resume")
        for case, right in zip(read_cases(path), expected, strict=True):
            assert np.array_equal(case["result"], right["result"])
        path.unlink()
    assert kept_before >= 1


def test_resume_refuses_another_deck_or_other_values(bench: Bench) -> None:
    text = "kernel: sum | a: {file: a.npy}"
    np.save(bench.folder / "a.npy", [1.0, 2])
    bench.run(bench.deck(text), "--resume")
    before = (bench.folder / "deck.h5").read_bytes()
    assert "different deck" in bench.refusal(text + " | sum: kahan", "--resume")
    assert "different deck" in bench.refusal(
        text, "--resume", "-o", "deck.h5", "--set", "sum=kahan"
    )
    np.save(bench.folder / "a.npy", [1.0, 3])
    assert "different values" in bench.refusal(text, "--resume")
    assert (bench.folder / "deck.h5").read_bytes() == before


def test_jobs_that_start_together_get_their_own_files(bench: Bench) -> None:
    command = bench.command(bench.deck("kernel: sum | n: 9"))
    jobs = [
        subprocess.Popen(command, cwd=bench.folder, stdout=subprocess.DEVNULL) for _ in range(5)
    ]
    assert [job.wait() for job in jobs] == [0] * 5
    for name in ("deck", "deck-2", "deck-3", "deck-4", "deck-5"):
        assert is_complete(bench.folder / f"{name}.h5")


def test_force_replaces_only_after_the_checks_and_never_an_input(bench: Bench) -> None:
    bench.output("kernel: sum | n: 9")
    before = (bench.folder / "out.h5").read_bytes()
    (bench.folder / "link.h5").symlink_to("out.h5")
    reads_it = "kernel: sum | a: {file: link.h5, name: cases/000000/result}"
    assert "the file exists" in bench.refusal("kernel: sum | n: 9", "-o", "out.h5")
    assert "memory" in bench.refusal("kernel: sum | n: 1e14", "-o", "out.h5", "--force")
    assert "one of the inputs" in bench.refusal(reads_it, "-o", "out.h5", "--force")
    assert (bench.folder / "out.h5").read_bytes() == before


GROWING = "kernel: gemm | n: [8, 1500] | k: 2 | repeats: 1"


def test_a_file_size_limit(bench: Bench) -> None:
    def limit() -> None:
        resource.setrlimit(resource.RLIMIT_FSIZE, (2**24, 2**24))

    errors = bench.run(bench.deck(GROWING), status=3, preexec_fn=limit).stderr
    assert "deck.h5: cannot write: File too large" in errors
    assert len(read_cases(bench.folder / "deck.h5")) == 1


@pytest.mark.parametrize("ranks", [0, 2])
def test_a_full_disk(bench: Bench, ranks: int) -> None:
    private = ["unshare", "--mount"] + (["--map-root-user"] if os.geteuid() else [])
    (bench.folder / "disk").mkdir()
    mount = "mount -t tmpfs -o size=1m none disk"
    if subprocess.run([*private, "sh", "-c", mount], cwd=bench.folder, check=False).returncode:
        pytest.skip("no small file system can be mounted here")
    script = f'{mount} && "$@"; status=$?; cp disk/out.h5 .; exit $status'
    command = bench.command(bench.deck(GROWING), "-o", "disk/out.h5", ranks=ranks)
    done = subprocess.run(
        [*private, "sh", "-c", script, "sh", *command],
        cwd=bench.folder,
        capture_output=True,
        text=True,
        timeout=120,
        check=False,
    )
    assert done.returncode == 3 and "out.h5: cannot write: No space left" in done.stderr
    assert len(read_cases(bench.folder / "out.h5")) == 1


def test_an_allocation_that_fails_after_the_checks(bench: Bench) -> None:
    if "sanitize" in bench.run("info").stdout:
        pytest.skip("AddressSanitizer cannot run under a limit on memory")

    def limit() -> None:
        resource.setrlimit(resource.RLIMIT_DATA, (2**30, 2**30))

    deck = bench.deck("kernel: sum | n: [9, 2^28]")
    for ranks in (0, 2):
        errors = bench.run(
            deck, "-o", f"{ranks}.h5", ranks=ranks, status=3, preexec_fn=limit
        ).stderr
        assert errors.count("miniapp: cannot allocate") == 1
        assert len(read_cases(bench.folder / f"{ranks}.h5")) == 1
