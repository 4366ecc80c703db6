"""The result file under kills at every write, under two jobs at once, and when damaged."""

import random
import re
import shutil
import subprocess
import time
from collections.abc import Iterator
from pathlib import Path

import h5py
import numpy as np
import pytest
from conftest import ROOT, Bench, is_complete, needs_strace, read_cases

PAGE = 4096
CHANGE = re.compile(r'(pwrite64|f?truncate)\((?:\d+<|")([^>"]*)[>"], (?:"([^"]*)", \d+, )?(\d+)\)')


def unescaped(text: str) -> bytes:
    return bytes.fromhex(text.replace("\\x", ""))


def states_of(bench: Bench, path: Path, *words: object) -> Iterator[Path]:
    """Runs once, and then gives the file as a kill after each page of each write would leave it."""
    state = Path(shutil.copy(path, bench.folder / "state.h5"))
    log = bench.folder / "writes.log"
    tracer = ["strace", "-o", str(log), "-xxy", "-s9999999", "-etrace=pwrite64,ftruncate,truncate"]
    command = tracer + bench.command(*words, "-o", path)
    subprocess.run(command, cwd=bench.folder, stdout=subprocess.DEVNULL, check=False)
    with state.open("r+b", buffering=0) as file:
        for call, name, text, number in CHANGE.findall(log.read_text()):
            if unescaped(name) != bytes(path):
                continue
            if call != "pwrite64":
                file.truncate(int(number))
                yield state
                continue
            file.seek(int(number))
            data = unescaped(text)
            while data:
                data = data[file.write(data[: PAGE - file.tell() % PAGE]) :]
                yield state
    assert state.read_bytes() == path.read_bytes()


def drop_cases_from(path: Path, first: int) -> None:
    with h5py.File(path, "r+") as file:
        for number in range(first, file.attrs["cases"]):
            del file[f"cases/{number:06}"]
        file.attrs["complete"] = 0
        file.pop("verdicts", None)


def digests_of(path: Path, first: int) -> list[str]:
    """Of the cases from `first` on. It walks the whole list, and reads those cases whole."""
    with h5py.File(path) as file:
        names: list[bytes] = []
        group = file["cases"]
        group.id.links.iterate(names.append)
        assert names == [b"%06d" % number for number in range(len(names))]
        assert len(names) > first
        cases = [group[name] for name in names[first:]]
        assert all(np.isfinite(data[()]).all() for case in cases for data in case.values())
        return [dict(case.attrs)["digest"] for case in cases]


def check_every_kill(bench: Bench, path: Path, kept: int, is_judged: bool = False) -> None:
    expected = digests_of(path, kept - 1)
    drop_cases_from(path, kept)
    counts = [1]
    for state in states_of(bench, path, "deck.yaml", "--resume"):
        digests = digests_of(state, kept - 1)
        assert len(digests) >= counts[-1] and digests == expected[: len(digests)]
        with h5py.File(state) as file:
            assert digests == expected or not file.attrs["complete"]
            assert ("verdicts" in file) == (is_judged and bool(file.attrs["complete"]))
        counts.append(len(digests))
        if counts.count(len(digests)) == 5:  # in the middle of each case
            copy = Path(shutil.copy(state, bench.folder / "copy.h5"))
            bench.run("deck.yaml", "--resume", "-o", copy, status=int(is_judged))
            assert digests_of(copy, kept - 1) == expected and is_complete(copy)
    assert set(counts) == set(range(1, len(expected) + 1)) and is_complete(path)


@needs_strace
def test_a_kill_while_the_list_of_cases_outgrows_its_header(bench: Bench) -> None:
    bench.output(f"kernel: sum | n: 4 | repeats: 1 | seed: {list(range(1027))}")
    check_every_kill(bench, bench.folder / "out.h5", 1023)


@needs_strace
def test_a_kill_while_resuming_a_file_of_the_first_release(bench: Bench) -> None:
    bench.require_backend("openmp")  # Its cases ran there.
    path = Path(shutil.copy(ROOT / "tests/program/format-1.h5", bench.folder))
    with h5py.File(path) as file:
        bench.deck(file.attrs["deck"])
        count = len(file["cases"])
    check_every_kill(bench, path, count - 3)


@needs_strace
def test_a_kill_never_leaves_a_complete_file_without_its_verdicts(bench: Bench) -> None:
    np.save(bench.folder / "port.npy", np.zeros(5))
    text = "kernel: matvec | n: 5 | sum: [naive, kahan, exact] | judge: [{file: port.npy}]"
    bench.output(text, status=1)
    check_every_kill(bench, bench.folder / "out.h5", 1, is_judged=True)


def test_resuming_keeps_what_a_user_added(bench: Bench) -> None:
    bench.output("kernel: sum | n: [1, 2]")
    drop_cases_from(bench.folder / "out.h5", 1)
    with h5py.File(bench.folder / "out.h5", "r+") as file:
        file.attrs["remark"] = "second try"
        file["mine/x"] = [1, 2]
    bench.run("deck.yaml", "-o", "out.h5", "--resume")
    with h5py.File(bench.folder / "out.h5") as file:
        assert file.attrs["remark"] == "second try" and list(file["mine/x"]) == [1, 2]


def test_resume_starts_over_in_the_empty_file_of_a_killed_job(bench: Bench) -> None:
    (bench.folder / "deck.h5").touch()
    bench.run(bench.deck("kernel: sum | n: 9"), "--resume")
    assert is_complete(bench.folder / "deck.h5")


BUSY = f"kernel: gemm | n: 40 | repeats: 1 | verify: false | seed: {list(range(150))}"


@pytest.mark.parametrize(
    ("first", "second", "ranks"),
    [
        ("--resume", "--resume", 0),
        ("", "--resume", 0),
        ("-o deck.h5 --force", "-o deck.h5 --force", 0),
        ("-o deck.h5 --resume", "-o deck.h5 --force", 2),
        ("-o deck.h5 --force", "-o deck.h5 --resume", 2),
    ],
)
@pytest.mark.parametrize("is_late", [False, True])
def test_of_two_jobs_on_one_file_one_finishes(
    bench: Bench, first: str, second: str, ranks: int, is_late: bool
) -> None:
    expected = [case["digest"] for case in bench.cases(BUSY)]
    path = bench.folder / "deck.h5"

    def start(options: str) -> "subprocess.Popen[bytes]":
        command = bench.command("deck.yaml", *options.split(), ranks=ranks)
        return subprocess.Popen(
            command, cwd=bench.folder, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE
        )

    jobs = [start(first)]
    # Two launchers that start at the same instant can trip over their own temporary folder.
    while (is_late or ranks) and not path.exists() and jobs[0].poll() is None:
        time.sleep(0.001)
    jobs.append(start(second))
    for job in jobs:
        errors = job.communicate(timeout=300)[1].decode()
        assert job.returncode == 0 or (job.returncode == 3 and "another job" in errors), errors
    assert 0 in [job.returncode for job in jobs] and is_complete(path)
    assert [case["digest"] for case in read_cases(path)] == expected
    assert not list(bench.folder.glob(".*"))


def test_a_running_job_can_be_read(bench: Bench) -> None:
    command = bench.command(bench.deck(f"kernel: sum | n: 4 | seed: {list(range(1500))}"))
    with subprocess.Popen(command, cwd=bench.folder, stdout=subprocess.DEVNULL) as job:
        lines = 0
        while job.poll() is None or lines < 1501:
            if (bench.folder / "deck.h5").exists() and (bench.folder / "deck.h5").stat().st_size:
                now = len(bench.run("report", "deck.h5", "--csv").stdout.splitlines())
                assert now >= lines
                lines = now
            assert not job.returncode


def status_of(bench: Bench, *words: str) -> tuple[int, str]:
    done = subprocess.run(
        bench.command(*words), cwd=bench.folder, capture_output=True, timeout=120, check=False
    )
    if done.returncode == 2:
        assert done.stderr.startswith(b"miniapp: ") and done.stderr.count(b"\n") == 1
    return done.returncode, done.stdout.decode(errors="replace")


SMALL = "kernel: [dot, matvec] | n: 3 | sum: [naive, exact]"


def test_damage_is_refused_or_changes_nothing(bench: Bench) -> None:
    bench.output(SMALL)
    path = bench.folder / "out.h5"
    whole = path.read_bytes()
    expected = status_of(bench, "report", "out.h5", "--csv")
    used = [place for place, byte in enumerate(whole) if byte]
    refused = 0
    for place in random.Random(1).sample(used, 25):
        path.write_bytes(whole[:place] + bytes([whole[place] ^ 0x11]) + whole[place + 1 :])
        found = status_of(bench, "report", "out.h5", "--csv")
        assert found in (expected, (2, "")), place
        refused += found[0] == 2
    assert refused > 12


def each_reader(bench: Bench, name: str) -> list[int]:
    commands = (["report", name, "--csv"], ["compare", name, name], ["deck.yaml", "--resume"])
    return [status_of(bench, *words)[0] for words in commands]


def test_a_truncated_file_is_refused_and_left_alone(bench: Bench) -> None:
    bench.run(bench.deck(SMALL))
    path = bench.folder / "deck.h5"
    whole = path.read_bytes()
    for size in (5, 100, len(whole) - 1):
        path.write_bytes(whole[:size])
        assert each_reader(bench, "deck.h5") == [2, 2, 2]
        assert path.read_bytes() == whole[:size]


@pytest.mark.parametrize("size", [bytes(8), b"\xff\xff\xff\x7f" + bytes(4)])
def test_a_heap_that_hangs_or_crashes_hdf5(bench: Bench, size: bytes) -> None:
    whole = (ROOT / "tests/program/format-1.h5").read_bytes()
    first_object = whole.index(b"GCOL") + 16
    number = whole[first_object : first_object + 8] if any(size) else bytes(8)
    damaged = whole[:first_object] + number + size + whole[first_object + 16 :]
    (bench.folder / "old.h5").write_bytes(damaged)
    assert status_of(bench, "report", "old.h5", "--csv")[0] == 2
    assert not list(bench.folder.glob(".*"))


def test_resume_checks_a_large_result_against_its_digest(bench: Bench) -> None:
    result = bench.result("kernel: gemm | n: 100 | repeats: 1")
    path = bench.folder / "out.h5"
    path.write_bytes(path.read_bytes().replace(result[50, 50].tobytes(), bytes(8)))
    assert "case 0 is damaged" in bench.refusal(
        "kernel: gemm | n: 100 | repeats: 1", "-o", "out.h5", "--resume"
    )


def test_an_ending_of_another_format_is_refused(bench: Bench) -> None:
    for name in ("C.npy", "C.MAT", "C.csv", "C.h5.gz"):
        assert "would be HDF5" in bench.refusal("kernel: sum | n: 9", "-o", name, "--resume")
        assert not (bench.folder / name).exists()
    assert "would be CSV" in bench.refusal("kernel: sum | n: 9", "--csv", "cases.xlsx")
    for name in ("plain", "run.17", "run.hdf5"):
        bench.run("deck.yaml", "-o", name)
    assert "use --csv" in bench.run("report", "plain", "-o", "cases.csv", status=2).stderr


@pytest.mark.parametrize("io", ["ompio", "^ompio"])
def test_a_colon_in_the_path(bench: Bench, io: str, monkeypatch: pytest.MonkeyPatch) -> None:
    is_open_mpi = "Open MPI" in bench.run("info").stdout
    if io != "ompio" and is_open_mpi and b"io: romio" not in subprocess.check_output("ompi_info"):
        pytest.skip("this Open MPI has no ROMIO")
    expected = bench.result("kernel: gemm | n: 9")
    (bench.folder / "12:30").mkdir()
    monkeypatch.setenv("OMPI_MCA_io", io)  # Without its own MPI-IO, Open MPI takes ROMIO.
    bench.run("deck.yaml", "-o", "12:30/nfs:c.h5", ranks=2)
    assert np.array_equal(read_cases(bench.folder / "12:30/nfs:c.h5")[0]["result"], expected)
