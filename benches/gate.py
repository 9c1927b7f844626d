#!/usr/bin/env python3
"""Runs the default gate on each recent first-parent commit of a clone, and scores verdicts against labels."""

import argparse
import json
from collections import Counter
from pathlib import Path

from history import RELEASE_BINARY, Clone, scratch_copy

QUIET = ("in_sync", "co_edited", "context_changed")
CONFLICTS = ("diverged", "overwritten")


def replay(clone: Clone, count: int) -> None:
    touching, failing = 0, 0
    statuses: Counter[str] = Counter()
    for commit in clone.commits()[-count:]:
        code, units = clone.check(commit.id)
        touching += any({"prompt", "code"} & set(unit["changed"]) for unit in units)
        failing += code != 0
        statuses.update(unit["status"] for unit in units if unit["origin"] != "inherited")
        for unit in units:
            if code != 0 and unit["status"] in (*CONFLICTS, "broken") and unit["origin"] == "introduced":
                print(commit.id[:9], unit["status"], unit["prompt"], unit["reason"])
    print(f"{failing} of the {touching} changes that edit a prompt or its code fail; {dict(statuses)}")


def score(clone: Clone, labels: Path) -> None:
    results: Counter[str] = Counter()
    for line in labels.read_text().splitlines():
        label = json.loads(line)
        code, units = clone.check(label["commit"], label["prompt"])
        unit = next((unit for unit in units if unit["prompt"] == label["prompt"]), {"status": "in_sync"})
        is_quiet = unit["status"] in QUIET or unit["origin"] == "inherited"
        is_conflict = code == 1 and unit["status"] in CONFLICTS and not is_quiet
        is_clean = not (label["code_unrecorded"] or label["prompt_unmet"] or label["gate"] == "fail")
        result = ("clean" if is_clean else "drifted") + (" and quiet" if is_quiet else " and raised")
        results[result] += 1
        if is_conflict:
            results["deserved conflicts" if label["gate"] == "fail" else "undeserved conflicts"] += 1
        if is_clean != is_quiet or (is_conflict and label["gate"] != "fail"):
            print(label["commit"][:9], result, label["prompt"], unit["status"], unit.get("reason", ""))
    print(dict(sorted(results.items())))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("clone", type=Path)
    parser.add_argument("--commits", type=int, default=400)
    parser.add_argument("--labels", type=Path, help="JSON lines: commit, prompt, gate, code_unrecorded, prompt_unmet")
    parser.add_argument("--binary", type=Path, default=RELEASE_BINARY)
    arguments = parser.parse_args()
    with scratch_copy(arguments.clone, arguments.binary) as clone:
        if arguments.labels:
            score(clone, arguments.labels)
        else:
            replay(clone, arguments.commits)


if __name__ == "__main__":
    main()
