#!/usr/bin/env python3
"""Replays the prompt edits of a clone's history through `sync`, with a stand-in for pdd. Runs none of its code."""

import argparse
import shutil
import time
from collections import Counter, defaultdict
from dataclasses import dataclass
from pathlib import Path

import syntax
from history import RELEASE_BINARY, Clone, Commit, scratch_copy

LANGUAGES = ("python", "typescript", "typescriptreact")
MODES = ("merged", "retyped", "merged less a fix", "retyped less a fix", "merged less an older fix")
OLDER_FIXES_TRIED = 5
SETTINGS = "run:\n" + "".join(f"  {language}: {{example: 'true', test: 'true'}}\n" for language in LANGUAGES)
STAND_IN = """#!/bin/sh
while [ "$1" != --output-cost ]; do shift; done
operation=$3 prompt=$5
[ "$operation" != verify ] || exit 0
while [ "$1" != --output ]; do shift; done
case $operation in
generate) cp "$HOME/answer" "$2" ;;
update) { cat "$prompt"; echo; echo "Keep the corrections."; } >"$2" ;;
*) echo "stand_in = 1" >"$2" ;;
esac
"""


@dataclass
class Change:
    commit: Commit
    prompt: str
    code: str
    # The commit that edited the code last, if it left the prompt alone.
    fix: Commit | None
    # The commits before that one which did the same, newest first.
    older_fixes: list[Commit]


def find_changes(clone: Clone, extensions: tuple[str, ...]) -> list[Change]:
    """The commits that edit both the prompt and the code of a unit. Of several such units, the first by name counts."""
    changes = []
    edits: defaultdict[str, list[Commit]] = defaultdict(list)
    for commit in clone.commits():
        if all(any(path.endswith(end) for path in commit.modified) for end in (".prompt", extensions)):
            pairs = [(unit["prompt"], unit["paths"]["code"]) for unit in clone.check(commit.id)[1]]
            edited = [pair for pair in pairs if set(pair) <= set(commit.modified) and pair[1].endswith(extensions)]
            if edited:
                prompt, code = min(edited)
                fixes = [edit for edit in reversed(edits[code]) if prompt not in edit.modified]
                fix = fixes.pop(0) if fixes and fixes[0] is edits[code][-1] else None
                changes.append(Change(commit, prompt, code, fix, fixes[:OLDER_FIXES_TRIED]))
        for path in commit.modified:
            edits[path].append(commit)
    return changes


def without_fix(clone: Clone, change: Change, fix: Commit) -> str | None:
    versions = [clone.folder.parent / name for name in ("merged", "fixed", "unfixed")]
    for file, commit in zip(versions, (change.commit.id, fix.id, fix.parent), strict=True):
        file.write_text(clone.file(commit, change.code), newline="")
    done = clone.run("git", "merge-file", "--stdout", *versions)
    return done.stdout.decode(errors="replace") if done.returncode == 0 else None


def answers(clone: Clone, change: Change) -> dict[str, str]:
    text = clone.file(change.commit.id, change.code)
    merged = syntax.read(text, change.code)
    if not merged or not syntax.read(clone.file(change.commit.parent, change.code), change.code):
        return {}
    by_mode = {MODES[0]: text, MODES[1]: merged.retyped}
    for fix in filter(None, [change.fix, *change.older_fixes]):
        unfixed_text = without_fix(clone, change, fix)
        unfixed = syntax.read(unfixed_text, change.code) if unfixed_text else None
        if not unfixed_text or not unfixed or unfixed.statements == merged.statements:
            continue
        if fix is not change.fix:
            return by_mode | {MODES[4]: unfixed_text}
        by_mode |= {MODES[2]: unfixed_text, MODES[3]: unfixed.retyped}
    return by_mode


def count_statements(version: syntax.Syntax) -> Counter[str]:
    """Each name of a Python import counts by itself, as regrouping them loses nothing."""
    counts: Counter[str] = Counter()
    for line in map(str.strip, version.statements):
        module, _, names = line.partition(" import ")
        counts.update([f"{module} import {name}" for name in names.split(", ")] if line.startswith("from ") else [line])
    return counts


def grade(texts: list[str], path: str, exit_status: int) -> str:
    """`texts` are the code before, the merged code, the model's answer and the result."""
    if exit_status != 0 and texts[3] == texts[0]:
        return "stopped"
    before, merged, answer, result = (syntax.read(text, path) for text in texts)
    if not (before and merged and answer and result):
        return "wrong"
    if result.statements == merged.statements:
        left_alone = before.definitions & merged.definitions
        return "right" if left_alone <= result.definitions else "bytes changed"
    old, wanted, given, got = map(count_statements, (before, merged, answer, result))
    if ((wanted & old) - given) - (got - given) or ((given - wanted) - old) & (got - wanted):
        return "fix lost"
    lacks_common_code = (wanted & given & old) - got
    return "kept more" if set(got - wanted) <= set(old) and not lacks_common_code else "wrong"


def add_new_includes(clone: Clone, change: Change) -> None:
    """Writes the files that the commit adds, and whose names stand in an include of the prompt."""
    includes = [line for line in clone.file(change.commit.id, change.prompt).splitlines() if "include" in line]
    options = ["--name-only", "--no-renames", "--diff-filter=A"]
    for path in clone.git("diff", *options, change.commit.parent, change.commit.id).splitlines():
        if any(f"{Path(path).name}<" in line for line in includes):
            clone.git("restore", "--source", change.commit.id, "--", path)


def edit_prompt(clone: Clone, change: Change, with_includes: bool) -> None:
    clone.git("checkout", "--quiet", "--force", "--detach", change.commit.parent)
    clone.git("clean", "--quiet", "--force", "-dx")
    shutil.rmtree(clone.folder / ".git/pdd-hook/backups", ignore_errors=True)
    (clone.folder / ".pdd-hook.yaml").write_text(SETTINGS)
    (clone.folder / change.prompt).write_text(clone.file(change.commit.id, change.prompt), newline="")
    if with_includes:
        add_new_includes(clone, change)


def replay(clone: Clone, change: Change, answer: str, keep: Path | None) -> tuple[str, float]:
    (clone.folder.parent / "answer").write_text(answer, newline="")
    start = time.perf_counter()
    done = clone.run(clone.binary, "sync", change.prompt)
    seconds = time.perf_counter() - start
    texts = [clone.file(commit, change.code) for commit in (change.commit.parent, change.commit.id)]
    texts += [answer, (clone.folder / change.code).read_bytes().decode(errors="replace")]
    outcome = grade(texts, change.code, done.returncode)
    if keep and outcome != "right":
        keep.mkdir(parents=True, exist_ok=True)
        log = (done.stdout + done.stderr).decode()
        for name, text in zip(("before", "merged", "answer", "result", "log"), [*texts, log], strict=True):
            (keep / name).write_text(text, newline="")
    return outcome, seconds


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("clone", type=Path)
    parser.add_argument("--typescript", action="store_true", help="replay TypeScript units instead of Python ones")
    parser.add_argument("--with-includes", action="store_true", help="also add the new files that the prompt includes")
    parser.add_argument("--half", choices=("older", "newer"))
    parser.add_argument("--keep", type=Path, help="a folder for the files of each result that is not right")
    parser.add_argument("--binary", type=Path, default=RELEASE_BINARY)
    arguments = parser.parse_args()
    with scratch_copy(arguments.clone, arguments.binary) as clone:
        stand_in = clone.folder.parent / "pdd"
        stand_in.write_text(STAND_IN)
        stand_in.chmod(0o755)
        clone.environment["PDD_HOOK_PDD"] = str(stand_in)
        changes = find_changes(clone, (".ts", ".tsx") if arguments.typescript else (".py",))
        halves = {"older": changes[: len(changes) // 2], "newer": changes[len(changes) // 2 :]}
        for half in [arguments.half] if arguments.half else halves:
            outcomes: dict[str, Counter[str]] = {mode: Counter() for mode in MODES}
            times = []
            for change in halves[half]:
                for mode, answer in answers(clone, change).items():
                    name = f"{change.commit.id[:9]}-{MODES.index(mode)}"
                    edit_prompt(clone, change, arguments.with_includes)
                    outcome, seconds = replay(clone, change, answer, arguments.keep and arguments.keep / name)
                    outcomes[mode][outcome] += 1
                    times.append(seconds)
                    if outcome != "right":
                        print(name, outcome, change.code, flush=True)
            for mode, counts in outcomes.items():
                print(f"{half} half, {mode}: {counts.total()} changes, {dict(counts.most_common())}")
            if times:
                print(f"one sync takes {sorted(times)[len(times) // 2]:.2f} s, and at most {max(times):.2f} s")


if __name__ == "__main__":
    main()
