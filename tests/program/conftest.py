"""Runs miniapp in a scratch folder, as a user would."""

import os
import re
import shutil
import subprocess
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import h5py
import pytest

ROOT = Path(__file__).resolve().parents[2]
MINIAPP = os.environ.get("MINIAPP", str(ROOT / "build/miniapp"))
MPIEXEC = os.environ.get("MPIEXEC", "mpiexec")
REPRODUCIBLE = "[pairwise, kahan, double, exact]"

needs_strace = pytest.mark.skipif(
    not shutil.which("strace")
    or subprocess.run(["strace", "true"], capture_output=True, check=False).returncode != 0,
    reason="needs strace",
)

Case = dict[str, Any]
Process = subprocess.CompletedProcess[str]


def read_cases(path: Path) -> list[Case]:
    """Each case's attributes and datasets."""
    with h5py.File(path) as file:
        return [
            dict(group.attrs) | {name: data[()] for name, data in group.items()}
            for group in file["cases"].values()
        ]


def is_complete(path: Path) -> bool:
    with h5py.File(path) as file:
        return bool(file.attrs["complete"])


@dataclass
class Bench:
    folder: Path

    def command(self, *words: object, ranks: int = 0) -> list[str]:
        launcher = [MPIEXEC, "-n", str(ranks)] if ranks else []
        return [*launcher, MINIAPP, *map(str, words)]

    def run(self, *words: object, ranks: int = 0, status: int = 0, **options: Any) -> Process:
        done = subprocess.run(
            self.command(*words, ranks=ranks),
            cwd=self.folder,
            capture_output=True,
            text=True,
            errors="replace",
            timeout=600,
            check=False,
            **options,
        )
        assert done.returncode == status, done.stdout + done.stderr
        return done

    def deck(self, text: str) -> str:
        """Writes a deck whose lines are separated by ' | '."""
        (self.folder / "deck.yaml").write_text(text.replace(" | ", "\n") + "\n")
        return "deck.yaml"

    def output(self, text: str, *words: object, ranks: int = 0, status: int = 0) -> str:
        arguments = (self.deck(text), "-o", "out.h5", "--force", *words)
        return self.run(*arguments, ranks=ranks, status=status).stdout

    def cases(self, text: str, *words: object, ranks: int = 0) -> list[Case]:
        self.output(text, *words, ranks=ranks)
        return read_cases(self.folder / "out.h5")

    def result(self, text: str, ranks: int = 0) -> Any:
        (case,) = self.cases(text, ranks=ranks)
        return case["result"]

    def require_backend(self, name: str) -> None:
        """The name of the BLAS may hold "openmp" too."""
        if not re.search(f"^backends .*{name}", self.run("info").stdout, re.MULTILINE):
            pytest.skip(f"Kokkos has no {name} back end")

    def refusal(self, text: str, *words: object, ranks: int = 0) -> str:
        """The one message of a run that must compute and write nothing."""
        before = set(self.folder.glob("*.h5"))
        errors = self.run(self.deck(text), *words, ranks=ranks, status=2).stderr
        assert set(self.folder.glob("*.h5")) == before
        (message,) = [line for line in errors.splitlines() if line.startswith("miniapp: ")]
        return message


@pytest.fixture
def bench(tmp_path: Path) -> Bench:
    return Bench(tmp_path)
