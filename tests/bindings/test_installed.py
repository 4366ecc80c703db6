"""The installed bindings, their examples, and the examples in their pages."""

import doctest
import re
import sys
from pathlib import Path
from typing import Any

import pytest
from conftest import BUILD, MPIEXEC, ROOT, run


@pytest.fixture(scope="module")
def prefix(tmp_path_factory: pytest.TempPathFactory) -> Path:
    """Installed in one place and then moved, as an unpacked archive is."""
    folder = tmp_path_factory.mktemp("package")
    run("cmake", "--install", BUILD, "--prefix", folder / "first")
    return (folder / "first").rename(folder / "moved")


def blocks(page: str, language: str) -> list[str]:
    text = (ROOT / "docs" / page).read_text()
    return re.findall(rf"^```{language}\n(.*?)^```", text, re.MULTILINE | re.DOTALL)


def build_example(language: str, prefix: Path, build: Path) -> None:
    options = [f"-DCMAKE_PREFIX_PATH={prefix}", "-DCMAKE_DISABLE_FIND_PACKAGE_Kokkos=ON"]
    run("cmake", "-S", ROOT / "examples" / language, "-B", build, "-G", "Ninja", *options)
    run("cmake", "--build", build)
    assert "CMAKE_CXX_COMPILER:" not in (build / "CMakeCache.txt").read_text()


def on_1_to_4_ranks(*command: object, **variables: Any) -> set[str]:
    return {run(MPIEXEC, "-n", ranks, *command, **variables) for ranks in range(1, 5)}


def test_the_c_example(prefix: Path, tmp_path: Path) -> None:
    build_example("c", prefix, tmp_path)
    (output,) = on_1_to_4_ranks(tmp_path / "harmonic")
    assert "14.392726722865" in output


def test_the_fortran_example(prefix: Path, tmp_path: Path) -> None:
    build_example("fortran", prefix, tmp_path)
    (output,) = on_1_to_4_ranks(tmp_path / "ocean")
    assert "heat" in output


def test_the_python_example(prefix: Path) -> None:
    (packages,) = prefix.glob("lib/python*/site-packages")
    script = ROOT / "examples/python/moments.py"
    (output,) = on_1_to_4_ranks(sys.executable, script, PYTHONPATH=str(packages))
    assert "variance" in output


@pytest.mark.parametrize(("language", "source"), [("c", "app.c"), ("fortran", "app.f90")])
def test_the_pages_of_c_and_fortran(
    prefix: Path, tmp_path: Path, language: str, source: str
) -> None:
    page = f"{language}.md"
    (program,), (commands,), (output,) = (blocks(page, kind) for kind in (language, "sh", "text"))
    (tmp_path / source).write_text(program)
    (packages,) = prefix.glob("lib*/pkgconfig")
    assert run("sh", "-ec", commands, cwd=tmp_path, PKG_CONFIG_PATH=str(packages)) == output
    assert not re.search("libmpi|libgomp|kokkos", run("ldd", tmp_path / "app"))


def test_the_page_of_python() -> None:
    examples = doctest.DocTestParser().get_doctest(
        "".join(blocks("python.md", "pycon")), {}, "", None, 0
    )
    failed, attempted = doctest.DocTestRunner().run(examples)
    assert (failed, attempted > 0) == (0, True)


def test_the_page_of_the_preloaded_blas(prefix: Path) -> None:
    (commands,), (output,) = blocks("preload.md", "sh"), blocks("preload.md", "text")
    (library,) = prefix.glob("lib*/libsamesum_preload.so")
    commands = commands.replace("/usr/bin/python3", sys.executable)
    printed = run("sh", "-ec", commands, LD_LIBRARY_PATH=str(library.parent))
    # NumPy makes a call of its own when it is imported.
    assert re.sub(r", \d+ cblas_sdot", "", printed) == re.sub(r", \d+ cblas_sdot", "", output)
