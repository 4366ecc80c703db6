"""The installed package, and other people's compiler flags."""

import os
import re
import shutil
import subprocess
import tarfile
from pathlib import Path

import pytest
from conftest import ROOT

BUILD = Path(os.environ.get("SAMESUM_BUILD", ROOT / "build"))
CACHE = {
    line.split(":")[0]: line.split("=", 1)[1]
    for line in (BUILD / "CMakeCache.txt").read_text().splitlines()
    if "=" in line and line[0] not in "#/"
}
# Nothing may point at Kokkos: the package must find the one that it was built with.
CLEAN = {name: value for name, value in os.environ.items() if name != "CMAKE_PREFIX_PATH"}

pytestmark = pytest.mark.skipif(
    "SAMESUM_QUICK" in os.environ or "sanitize" in CACHE["CMAKE_CXX_FLAGS"],
    reason="compiles for a minute or two, and not with sanitizers",
)


def run(*words: object, succeeds: bool = True) -> str:
    command = [str(word) for word in words]
    done = subprocess.run(command, env=CLEAN, capture_output=True, text=True, check=False)
    assert (done.returncode == 0) == succeeds, done.stdout + done.stderr
    return done.stdout + done.stderr


def configure(source: Path, build: Path, *options: str) -> None:
    compiler = "-DCMAKE_CXX_COMPILER=" + CACHE["CMAKE_CXX_COMPILER"]
    run("cmake", "-S", source, "-B", build, "-G", "Ninja", compiler, *options)


@pytest.fixture(scope="module")
def prefix(tmp_path_factory: pytest.TempPathFactory) -> Path:
    """Installed in one place and then moved, as an unpacked archive is."""
    folder = tmp_path_factory.mktemp("package")
    run("cmake", "--install", BUILD, "--prefix", folder / "first")
    return (folder / "first").rename(folder / "moved")


def test_nothing_installed_refers_to_the_checkout(prefix: Path) -> None:
    for path in prefix.rglob("*.cmake"):
        assert str(ROOT) not in path.read_text()
    assert str(ROOT) not in run("ldd", prefix / "bin/miniapp")
    deck = prefix / "share/samesum/inputs/pi.yaml"
    assert "Wrote" in run(prefix / "bin/miniapp", deck, "--set", "n=9", "-o", prefix / "pi.h5")


def test_the_library_needs_neither_kokkos_nor_mpi(prefix: Path) -> None:
    (library,) = prefix.glob("lib*/libsamesum.so")
    assert not re.search("Kokkos|MPI_|GOMP", run("nm", "--dynamic", "--demangle", library))


def test_the_archive_has_the_same_files(prefix: Path, tmp_path: Path) -> None:
    run("cpack", "--config", BUILD / "CPackConfig.cmake", "-B", tmp_path)
    with tarfile.open(next(tmp_path.glob("*.tar.gz"))) as archive:
        packed = {member.name.split("/", 1)[1] for member in archive if not member.isdir()}
    installed = {str(path.relative_to(prefix)) for path in prefix.rglob("*") if path.is_file()}
    assert packed == installed - {"pi.h5"}


def test_the_examples(prefix: Path, tmp_path: Path) -> None:
    source = Path(shutil.copytree(ROOT / "examples", tmp_path / "examples"))
    configure(source, tmp_path / "build", f"-DCMAKE_PREFIX_PATH={prefix}")
    run("cmake", "--build", tmp_path / "build", "-j2")
    assert "100% tests passed" in run("ctest", "--test-dir", tmp_path / "build", "-V")


def test_callers_flags_give_the_golden_bits_or_a_refusal(prefix: Path, tmp_path: Path) -> None:
    configure(ROOT / "tests/consumer", tmp_path, f"-DCMAKE_PREFIX_PATH={prefix}")
    run("cmake", "--build", tmp_path, "-j2")
    for name in ("contracting", "native", "flushing"):
        assert "golden" in run(tmp_path / name)
    refusal = run("cmake", "--build", tmp_path, "--target", "fast_math", succeeds=False)
    assert "samesum needs IEEE arithmetic" in refusal

    # Calls on Views compile no arithmetic, and the package adds no instruction set to the flags.
    code = run("objdump", "--disassemble", "--no-show-raw-insn", tmp_path / "libarrays.a")
    assert "call" in code or "bl\t" in code
    assert not re.search(r"\t(v?(add|mul)[ps][sd]|v?fn?m(add|sub|la)\w*|fadd|fmul)\s", code)
    assert "-mavx" not in (tmp_path / "build.ninja").read_text()


def test_add_subdirectory(tmp_path: Path) -> None:
    options = [f"-DSAMESUM_SOURCE={ROOT}", "-DKokkos_DIR=" + CACHE["Kokkos_DIR"]]
    configure(ROOT / "tests/consumer", tmp_path, *options)
    run("cmake", "--build", tmp_path, "--target", "contracting")
    assert "golden" in run(tmp_path / "contracting")
