"""Times one command in a project."""

import json
import shlex
import subprocess
from dataclasses import dataclass
from pathlib import Path

CACHE = ".git/pdd-hook/cache"
COLD = f"rm -rf {CACHE}"
HOOK = ".git/hooks/pre-commit"
NO_OP = "repos: [{repo: local, hooks: [{id: n, name: n, entry: 'true', language: system, always_run: true}]}]\n"


@dataclass
class Case:
    name: str
    command: str
    prepare: str = "true"
    exit_codes: tuple[int, ...] = (0, 1)
    stdin: str = "null"
    is_slow: bool = False


@dataclass
class Timing:
    # The median.
    milliseconds: float
    peak_mebibytes: float


class Project:
    def __init__(self, folder: Path, environment: dict[str, str]) -> None:
        self.folder, self.environment = folder, environment

    def run(self, command: str) -> str:
        done = subprocess.run(
            command, shell=True, check=False, cwd=self.folder, env=self.environment, capture_output=True, text=True
        )
        if done.returncode != 0:
            raise SystemExit(f"{command} failed in {self.folder}:\n{done.stderr}")
        return done.stdout

    def measure(self, case: Case) -> Timing:
        """Peak memory needs a hyperfine process of its own."""
        runs = "--runs 1" if case.is_slow else "--warmup 1 --min-runs 3 --max-runs 30"
        commands = f"--input {case.stdin} --prepare {shlex.quote(case.prepare)} {shlex.quote(case.command)}"
        self.run(f"hyperfine -N --ignore-failure {runs} --export-json .git/times.json {commands}")
        result = json.loads((self.folder / ".git/times.json").read_text())["results"][0]
        if not set(result["exit_codes"]) <= set(case.exit_codes):
            raise SystemExit(f"{case.command} exited with {result['exit_codes']}")
        return Timing(result["median"] * 1000, max(result["memory_usage_byte"]) / 2**20)
