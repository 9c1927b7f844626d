"""A scratch copy of a clone, and its first-parent commits."""

import json
import os
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

RELEASE_BINARY = Path(__file__).resolve().parent.parent / "target/release/pdd-hook"


@dataclass
class Commit:
    id: str
    parent: str
    modified: list[str]


class Clone:
    def __init__(self, folder: Path, binary: Path) -> None:
        self.folder = folder
        self.binary = binary
        self.environment = {"PATH": os.environ["PATH"], "HOME": str(folder.parent), "GIT_CONFIG_NOSYSTEM": "1"}

    def run(self, *command: str | Path) -> subprocess.CompletedProcess[bytes]:
        return subprocess.run(
            command, check=False, cwd=self.folder, env=self.environment, capture_output=True, stdin=subprocess.DEVNULL
        )

    def git(self, *arguments: str) -> str:
        done = self.run("git", *arguments)
        if done.returncode != 0:
            raise SystemExit(f"git {' '.join(arguments)} failed:\n{done.stderr.decode()}")
        return done.stdout.decode(errors="replace")

    def file(self, commit: str, path: str) -> str:
        return self.git("cat-file", "blob", f"{commit}:{path}")

    def commits(self) -> list[Commit]:
        """Oldest first, without the root."""
        options = ["--first-parent", "--reverse", "-m", "--no-renames", "--name-status", "--format=%x00%H %P"]
        commits = []
        for record in self.git("log", *options).split("\0")[1:]:
            ids, *changes = record.splitlines()
            commit, *parents = ids.split()
            if parents:
                commits.append(Commit(commit, parents[0], [line[2:] for line in changes if line.startswith("M\t")]))
        return commits

    def check(self, commit: str, *units: str) -> tuple[int, list[dict[str, Any]]]:
        """The gate's exit status for one commit, and the units that it touches."""
        done = self.run(self.binary, "check", "--base", f"{commit}^", "--head", commit, "--format", "json", *units)
        return done.returncode, json.loads(done.stdout)["units"] if done.stdout else []


@contextmanager
def scratch_copy(source: Path, binary: Path) -> Iterator[Clone]:
    with tempfile.TemporaryDirectory() as home:
        folder = Path(home) / "project"
        subprocess.run(["git", "clone", "--quiet", "--shared", "--no-checkout", source, folder], check=True)
        yield Clone(folder, binary.resolve())
