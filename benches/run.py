#!/usr/bin/env python3
"""Times pdd-hook beside git, prek and pdd, on generated projects and on copies of any clones."""

import argparse
import json
import os
import shlex
import shutil
import subprocess
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

from generate import generate

ROOT = Path(__file__).resolve().parent.parent
CACHE = ".git/pdd-hook/cache"
COLD = f"rm -rf {CACHE}"
HOOK = ".git/hooks/pre-commit"
NO_OP = "repos: [{repo: local, hooks: [{id: n, name: n, entry: 'true', language: system, always_run: true}]}]\n"
OFFLINE = {
    "PDD_FORCE_LOCAL": "1",
    "PDD_AUTO_UPDATE": "false",
    "PDD_MODEL_DEFAULT": "openai/mock",
    "MOCK_KEY": "x",
    "LITELLM_LOCAL_MODEL_COST_MAP": "True",
    "LITELLM_CACHE_DISABLE": "1",
}
MODELS = (
    "provider,model,input,output,coding_arena_elo,base_url,api_key,max_reasoning_tokens,structured_output,"
    "reasoning_type\nOpenAI,openai/mock,1.0,2.0,1300,http://127.0.0.1:9/v1,MOCK_KEY,0,True,none\n"
)
# On a few hundred units, pdd can take many minutes.
RECONCILED_UNITS = 50
RATIOS = [
    ("pre-commit", "prek no-op"),
    ("pre-commit", "git diff --cached"),
    ("pre-commit", "git status"),
    ("check --all", "git status"),
    ("check --all, no cache", "git log --raw"),
]


@dataclass
class Case:
    name: str
    command: str
    prepare: str = "true"
    exit_codes: tuple[int, ...] = (0, 1)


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

    def cases(self) -> list[Case]:
        """Stages a hotfix to one unit, and lists what to time."""
        units = json.loads(self.run("pdd-hook check --all --fail-on never --format json"))["units"]
        usable = [unit for unit in units if unit["status"] not in ("new", "broken")]
        unit = usable[len(usable) // 2]
        code, prompt = shlex.quote(unit["paths"]["code"]), shlex.quote(unit["prompt"])
        earlier = self.run("git rev-list --first-parent --max-count=11 HEAD").split()[-1]
        # Git trusts a file's time only once the index is a second younger.
        self.run(f"pdd-hook install && echo 'hotfix = 1' >>{code} && git add {code} && sleep 2 && git status")
        self.run(f"git update-ref ORIG_HEAD {earlier}")
        (self.folder / ".git/no-op.yaml").write_text(NO_OP)

        def cache_after(name: str, command: str) -> str:
            self.run(f"{COLD} && {command} && cp -r {CACHE} .git/{name}")
            return f"sh -c '{COLD} && cp -r .git/{name} {CACHE}'"

        at_head = cache_after("at-head", "pdd-hook check --all --fail-on never --base HEAD")
        elsewhere = cache_after("elsewhere", f"pdd-hook check --all --fail-on never --base {earlier} --head {earlier}")
        new_prompt = shlex.quote(str(Path(unit["prompt"]).with_name("benchmark_python.prompt")))
        with_new_unit = "env GIT_INDEX_FILE=.git/with-new-unit"
        self.run(f"cp .git/index .git/with-new-unit && echo Write. >{new_prompt}")
        self.run(f"{with_new_unit} git add -f {new_prompt} && rm {new_prompt}")
        event = f"env GITHUB_EVENT_NAME=workflow_dispatch INPUT_BASE={earlier} RUNNER_TEMP=.git/runner"
        reconcile = [Case("pdd reconcile", "pdd --local --no-core-dump reconcile --json")]
        return [
            Case("git diff --cached", "git diff --cached --name-status"),
            Case("git status", "git status --porcelain"),
            Case("git log --raw", "git log --first-parent -m --raw --no-renames"),
            Case("prek no-op", "prek run --config .git/no-op.yaml", exit_codes=(0,)),
            Case("check --all, no cache", "pdd-hook check --all", COLD),
            Case("check --all", "pdd-hook check --all"),
            Case("pre-commit", HOOK),
            Case("check", "pdd-hook check"),
            Case("check --base, 10 commits", f"pdd-hook check --base {earlier}"),
            Case("post-merge, 10 commits", ".git/hooks/post-merge 0"),
            Case("explain", f"pdd-hook explain {prompt}"),
            Case("sync --dry-run", "pdd-hook sync --dry-run"),
            Case("pre-commit, first sight of the edit", HOOK, at_head),
            Case("pre-commit, new unit", f"{with_new_unit} {HOOK}", at_head),
            Case("pre-commit, after a switch", HOOK, elsewhere),
            Case("pre-commit, no cache", HOOK, COLD),
            Case("Action, 10 commits, no cache", f"{event} pdd-hook action", COLD),
            *(reconcile if len(units) <= RECONCILED_UNITS else []),
        ]

    def measure(self, case: Case) -> tuple[float, float]:
        """The median in milliseconds, and peak memory in MiB, which needs a hyperfine process of its own."""
        runs = "--runs 1" if case.name == "pdd reconcile" else "--warmup 1 --min-runs 5 --max-runs 100"
        commands = f"--prepare {shlex.quote(case.prepare)} {shlex.quote(case.command)}"
        self.run(f"hyperfine -N --ignore-failure {runs} --export-json .git/times.json {commands}")
        result = json.loads((self.folder / ".git/times.json").read_text())["results"][0]
        if not set(result["exit_codes"]) <= set(case.exit_codes):
            raise SystemExit(f"{case.command} exited with {result['exit_codes']}")
        return result["median"] * 1000, max(result["memory_usage_byte"]) / 2**20


def print_table(results: dict[str, dict[str, tuple[float, float]]]) -> None:
    columns = list(results.values())
    rows = [["Median", *results], ["---"] * (len(results) + 1)]
    for name in dict.fromkeys(name for column in columns for name in column):
        rows.append([name, *(f"{column[name][0]:,.1f} ms" if name in column else "" for column in columns)])
    for ours, theirs in RATIOS:
        rows.append([f"{ours} / {theirs}", *(f"{column[ours][0] / column[theirs][0]:.2f}" for column in columns)])
    for name in ("pre-commit", "pre-commit, no cache", "check --all, no cache"):
        rows.append([f"peak memory, {name}", *(f"{column[name][1]:.0f} MiB" for column in columns)])
    print("\n".join(f"| {' | '.join(row)} |" for row in rows))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("clones", nargs="*", type=Path)
    parser.add_argument("--units", nargs="*", type=int, default=[10, 1000, 10000], help="sizes to generate")
    parser.add_argument("--binary", type=Path, help="a binary to time, in place of a release build")
    arguments = parser.parse_args()

    tools = Path(os.environ.get("PDD_HOOK_TOOLS", ROOT / "target/tools"))
    subprocess.run(["bash", ROOT / ".ci/install-tools", tools], check=True)
    if arguments.binary is None:
        subprocess.run(["cargo", "build", "--release", "--locked", "--target-dir", "target"], cwd=ROOT, check=True)
    results = {}
    with tempfile.TemporaryDirectory() as scratch:
        home = Path(scratch)
        shutil.copy(arguments.binary or ROOT / "target/release/pdd-hook", home / "pdd-hook")
        (home / ".pdd").mkdir()
        (home / ".pdd/llm_model.csv").write_text(MODELS)
        git = Path(shutil.which("git") or "git").parent
        folders = [home, git, tools / "python/bin", tools / "pdd/bin", tools / "conda/bin", "/usr/bin", "/bin"]
        environment = {"HOME": scratch, "PATH": os.pathsep.join(map(str, folders)), **OFFLINE}
        for source in [*arguments.clones, *arguments.units]:
            folder = home / "project"
            if isinstance(source, Path):
                subprocess.run(["git", "clone", "--quiet", source, folder], check=True)
            else:
                generate(folder, source)
            os.sync()
            time.sleep(1)
            project, name = Project(folder, environment), getattr(source, "name", f"{source} units")
            results[name] = {case.name: project.measure(case) for case in project.cases()}
            shutil.rmtree(folder)
    print_table(results)


if __name__ == "__main__":
    main()
