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
from pathlib import Path

import growth
import hook_replay
from generate import generate
from timing import CACHE, COLD, HOOK, NO_OP, Case, Project, Timing

ROOT = Path(__file__).resolve().parent.parent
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
    ("pre-commit, new unit", "pre-commit, first sight of the edit"),
    ("agent, a file of no unit", "git rev-parse"),
    ("check --all", "git status"),
    ("check --all, no cache", "git log --raw"),
]
TABLES = ("replay", "paths", "growth")


def cases(project: Project) -> list[Case]:
    """Stages a hotfix to one unit, and lists what to time."""
    units = json.loads(project.run("pdd-hook check --all --fail-on never --format json"))["units"]
    usable = [unit for unit in units if unit["status"] not in ("new", "broken")]
    unit = usable[len(usable) // 2]
    code, prompt = shlex.quote(unit["paths"]["code"]), shlex.quote(unit["prompt"])
    line = project.run("git rev-list --first-parent HEAD").split()
    earlier, much_earlier = line[:11][-1], line[:201][-1]
    # Git trusts a file's time only once the index is a second younger.
    project.run(f"pdd-hook install && echo 'hotfix = 1' >>{code} && git add {code} && sleep 2 && git status")
    (project.folder / ".git/no-op.yaml").write_text(NO_OP)

    def cache_at(commit: str) -> str:
        """A command that leaves the cache as `install` would at that commit."""
        fill = f"pdd-hook check --all --fail-on never --format json --base {commit} --head {commit}"
        project.run(f"[ -d .git/at-{commit} ] || ({COLD} && {fill} && cp -r {CACHE} .git/at-{commit})")
        return f"sh -c '{COLD} && cp -r .git/at-{commit} {CACHE} && git update-ref ORIG_HEAD {commit}'"

    def event(name: str, file: str) -> str:
        edit = {"session_id": "s", "tool_name": "Edit", "tool_input": {"file_path": str(project.folder / file)}}
        (project.folder / f".git/{name}").write_text(json.dumps(edit))
        return f".git/{name}"

    at_head = cache_at(line[0])
    new_prompt = shlex.quote(str(Path(unit["prompt"]).with_name("benchmark_python.prompt")))
    with_new_unit = "env GIT_INDEX_FILE=.git/with-new-unit"
    project.run(f"cp .git/index .git/with-new-unit && echo Write. >{new_prompt}")
    project.run(f"{with_new_unit} git add -f {new_prompt} && rm {new_prompt} && touch NOTES.txt")
    action = f"env GITHUB_EVENT_NAME=workflow_dispatch INPUT_BASE={earlier} RUNNER_TEMP=.git/runner pdd-hook action"
    agent, new_session = "pdd-hook agent claude edit", "rm -rf .git/pdd-hook/agents"
    reconcile = [Case("pdd reconcile", "pdd --local --no-core-dump reconcile --json", is_slow=True)]
    return [
        Case("git rev-parse", "git rev-parse HEAD"),
        Case("git diff --cached", "git diff --cached --name-status"),
        Case("git status", "git status --porcelain"),
        Case("git log --raw", "git log --first-parent -m --raw --no-renames"),
        Case("prek no-op", "prek run --config .git/no-op.yaml", exit_codes=(0,)),
        Case("check --all, no cache", "pdd-hook check --all", COLD),
        Case("check --all", "pdd-hook check --all"),
        Case("pre-commit", HOOK),
        Case("check", "pdd-hook check"),
        Case("check --base, 10 commits", f"pdd-hook check --base {earlier}"),
        Case("agent, a unit's code", agent, new_session, stdin=event("code", unit["paths"]["code"])),
        Case("agent, a file of no unit", agent, stdin=event("other", "NOTES.txt")),
        Case("pre-commit, first sight of the edit", HOOK, at_head),
        Case("pre-commit, new unit", f"{with_new_unit} {HOOK}", at_head),
        Case("explain", f"pdd-hook explain {prompt}"),
        Case("sync --dry-run", "pdd-hook sync --dry-run"),
        Case("HTML report", "pdd-hook check --all --format html"),
        Case("adopt", "pdd-hook adopt", "rm -f .pdd-hook.baseline"),
        Case("post-merge, 10 commits", ".git/hooks/post-merge 0", cache_at(earlier)),
        Case("post-merge, 200 commits", ".git/hooks/post-merge 0", cache_at(much_earlier)),
        Case("pre-commit, no cache", HOOK, f"{COLD} .pdd-hook.baseline"),
        Case("Action, 10 commits, no cache", action, COLD),
        *(reconcile if len(units) <= RECONCILED_UNITS else []),
    ]


def paths_table(sources: list[Path | int], folder: Path, environment: dict[str, str]) -> list[list[str]]:
    results: dict[str, dict[str, Timing]] = {}
    for source in sources:
        if isinstance(source, Path):
            subprocess.run(["git", "clone", "--quiet", source, folder], check=True)
        else:
            generate(folder, source)
        os.sync()
        time.sleep(1)
        project, name = Project(folder, environment), getattr(source, "name", f"{source} units")
        results[name] = {case.name: project.measure(case) for case in cases(project)}
        shutil.rmtree(folder)
    columns, rows = list(results.values()), [["Median", *results]]
    for name in dict.fromkeys(name for column in columns for name in column):
        rows.append([name, *(f"{column[name].milliseconds:,.1f} ms" if name in column else "" for column in columns)])
    for ours, theirs in RATIOS:
        ratios = (column[ours].milliseconds / column[theirs].milliseconds for column in columns)
        rows.append([f"{ours} / {theirs}", *(f"{ratio:.2f}" for ratio in ratios)])
    for name in ("pre-commit", "pre-commit, no cache", "check --all, no cache"):
        rows.append([f"peak memory, {name}", *(f"{column[name].peak_mebibytes:.0f} MiB" for column in columns)])
    return rows


def show(rows: list[list[str]]) -> None:
    rows.insert(1, ["---"] * len(rows[0]))
    print("".join(f"| {' | '.join(row)} |\n" for row in rows), flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("clones", nargs="*", type=Path)
    parser.add_argument("--units", nargs="*", type=int, default=[10, 1000, 10000], help="sizes to generate")
    parser.add_argument("--binary", type=Path, help="a binary to time, in place of a release build")
    parser.add_argument("--tables", nargs="+", choices=TABLES, default=TABLES)
    arguments = parser.parse_args()

    tools = Path(os.environ.get("PDD_HOOK_TOOLS", ROOT / "target/tools"))
    subprocess.run(["bash", ROOT / ".ci/install-tools", tools], check=True)
    if arguments.binary is None:
        subprocess.run(["cargo", "build", "--release", "--locked", "--target-dir", "target"], cwd=ROOT, check=True)
    with tempfile.TemporaryDirectory() as scratch:
        home = Path(scratch)
        shutil.copy(arguments.binary or ROOT / "target/release/pdd-hook", home / "pdd-hook")
        (home / ".pdd").mkdir()
        (home / ".pdd/llm_model.csv").write_text(MODELS)
        git = Path(shutil.which("git") or "git").parent
        folders = [home, git, tools / "python/bin", tools / "pdd/bin", tools / "conda/bin", "/usr/bin", "/bin"]
        environment = {"HOME": scratch, "PATH": os.pathsep.join(map(str, folders)), **OFFLINE}
        for clone in arguments.clones if "replay" in arguments.tables else []:
            show(hook_replay.table(clone, home / "pdd-hook", tools / "python/bin/prek"))
        if "paths" in arguments.tables:
            show(paths_table([*arguments.clones, *arguments.units], home / "project", environment))
        if "growth" in arguments.tables:
            show(growth.table(home / "project", environment))


if __name__ == "__main__":
    main()
