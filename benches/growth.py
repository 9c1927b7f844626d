"""Projects that grow in one direction, to see whether ten times the work costs more than fifteen times as much."""

import subprocess
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

from generate import PDDRC, Files, commit_all
from timing import COLD, HOOK, Case, Project

PROMPT, CODE = "prompts/big_python.prompt", "src/big.py"
KEEP_CACHE = "cp -r .git/pdd-hook/cache .git/at-head"
FIRST_SIGHT = f"sh -c '{COLD} && cp -r .git/at-head .git/pdd-hook/cache'"
STAND_IN = """#!/bin/sh
while [ "$1" != --output-cost ]; do shift; done
operation=$3 prompt=$5
while [ "$1" != --output ]; do shift; done
case $operation in
generate) cp .git/answer "$2" ;;
update) { cat "$prompt"; echo "Keep the corrections."; } >"$2" ;;
*) echo "stand_in = 1" >"$2" ;;
esac
"""


@dataclass
class Growth:
    name: str
    # Builds the project at 1 or 10 times the size, and says what to time.
    prepare: Callable[[Project, int], Case]


def function(number: int, body: str = "") -> str:
    return f"def part_{number}(items):\n{body}    return [item.field_{number} for item in items]\n\n\n"


def alternating_edits(project: Project, times: int) -> Case:
    def history() -> Iterator[Files]:
        functions, prompt = [function(number) for number in range(1000)], "Write a big module.\n"
        yield {".pddrc": PDDRC, PROMPT: prompt, CODE: "".join(functions)}
        for number in range(50 * times):
            prompt += f"\n- Provide wish_{number}(order), which ships the order to depot {number}.\n"
            yield {PROMPT: prompt}
            functions[number] = function(number, f"    audit(items, {number})\n")
            yield {CODE: "".join(functions)}

    commit_all(project.folder, history())
    return Case("", "pdd-hook check --all", COLD, exit_codes=(1,))


def namesakes(project: Project, times: int) -> Case:
    files: Files = {}
    for number in range(300 * times):
        files[f"prompts/route{number}/page_typescriptreact.prompt"] = f"Write the Route{number}Page component.\n"
        files[f"app/route{number}/page.tsx"] = f"export default function Route{number}Page() {{ return null; }}\n"
    commit_all(project.folder, iter([files]))
    return Case("", "pdd-hook check --all", COLD, exit_codes=(0,))


def many_fixes(project: Project, times: int) -> str:
    """Commits a fix to each function, and asks for one more function. Gives the code of a model that knows no fix."""
    numbers = range(1000 * times)
    generated = "".join(function(number) for number in numbers)
    fixed = "".join(function(number, f"    audit(items, {number})\n") for number in numbers)
    settings = "run: {python: {example: 'true', test: 'true'}}\n"
    first = {".pddrc": PDDRC, ".pdd-hook.yaml": settings, PROMPT: "Write a big module.\n", CODE: generated}
    commit_all(project.folder, iter([first, {CODE: fixed}]))
    project.run(f"pdd-hook install && {KEEP_CACHE}")
    (project.folder / PROMPT).write_text("Write a big module.\n\nnegate(a) returns the negation.\n")
    return generated + "def negate(a):\n    return -a\n"


def overwriting(project: Project, times: int) -> Case:
    answer = many_fixes(project, times)
    (project.folder / CODE).write_text(answer)
    project.run("git add --update && ! pdd-hook check --staged")
    return Case("", HOOK, FIRST_SIGHT, exit_codes=(0,))


def putting_back(project: Project, times: int) -> Case:
    answer = many_fixes(project, times)
    (project.folder / ".git/answer").write_text(answer)
    stand_in = project.folder / ".git/pdd"
    stand_in.write_text(STAND_IN)
    stand_in.chmod(0o755)
    project.run("git add --update")
    again = "sh -c 'git checkout -q . && git clean -fdxq && rm -rf .git/pdd-hook/backups'"
    return Case("", f"env PDD_HOOK_PDD={stand_in} pdd-hook sync big", again, exit_codes=(0,))


def shared_includes(project: Project, times: int) -> Case:
    count, files = 100 * times, {".pddrc": PDDRC}
    for number in range(count):
        children = (child for child in (2 * number + 1, 2 * number + 2) if child < count)
        files[f"context/{number}.md"] = (
            "".join(f"<include>context/{child}.md</include>\n" for child in children) + "A.\n"
        )
        files[f"prompts/unit{number}_python.prompt"] = f"<include>context/0.md</include>\nWrite part_{number}.\n"
        files[f"src/unit{number}.py"] = function(number)
    commit_all(project.folder, iter([files]))
    project.run(f"pdd-hook install && {KEEP_CACHE} && echo B. >>context/{count - 1}.md && git add --update")
    return Case("", HOOK, FIRST_SIGHT, exit_codes=(0,))


GROWTHS = [
    Growth("Cold check of a 4,000-line unit with 100 commits that alternate prompt and code edits", alternating_edits),
    Growth("Cold check of 300 inferred units that are all named `page`", namesakes),
    Growth("The hook, on a commit that overwrites 1,000 hand edits in one file", overwriting),
    Growth("`sync` putting those back", putting_back),
    Growth("The hook, with 100 units that share a tree of 100 includes", shared_includes),
]


def table(folder: Path, environment: dict[str, str]) -> list[list[str]]:
    rows = [["Growth", "1 x", "10 x", "Ratio"]]
    for growth in GROWTHS:
        times = []
        for size in (1, 10):
            project = Project(folder, environment)
            times.append(project.measure(growth.prepare(project, size)).milliseconds)
            subprocess.run(["rm", "-rf", folder], check=True)
        rows.append([growth.name, *(f"{time:,.0f} ms" for time in times), f"{times[1] / times[0]:.1f}"])
    return rows
