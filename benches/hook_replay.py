#!/usr/bin/env python3
"""Times the commit hook on a clone's recent commits, each seen for the first time, beside git's diff and prek."""

import argparse
import statistics
import time
from pathlib import Path

from history import RELEASE_BINARY, Clone, scratch_copy
from run import NO_OP, ROOT


def milliseconds(clone: Clone, *command: str | Path) -> float:
    start = time.perf_counter()
    done = clone.run(*command)
    if done.returncode != 0:
        raise SystemExit(f"{command} failed:\n{done.stderr.decode()}")
    return (time.perf_counter() - start) * 1000


def row(name: str, values: list[float]) -> str:
    high = statistics.quantiles(values, n=20)[-1]
    return f"| {name} | {statistics.median(values):.2f} | {high:.2f} | {max(values):.2f} |"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("clone", type=Path)
    parser.add_argument("--commits", type=int, default=200)
    parser.add_argument("--binary", type=Path, default=RELEASE_BINARY)
    parser.add_argument("--prek", type=Path, default=ROOT / "target/tools/python/bin/prek")
    arguments = parser.parse_args()
    times: dict[str, list[float]] = {"hook": [], "git diff": [], "prek": []}
    with scratch_copy(arguments.clone, arguments.binary) as clone:
        commits = clone.commits()[-arguments.commits :]
        clone.git("checkout", "--quiet", "--detach", commits[0].parent)
        clone.run(clone.binary, "install")
        (clone.folder / ".git/no-op.yaml").write_text(NO_OP)
        for commit in commits:
            clone.git("-c", "core.hooksPath=/dev/null", "checkout", "--quiet", "--force", "--detach", commit.id)
            clone.git("reset", "--quiet", "--soft", commit.parent)
            times["git diff"].append(milliseconds(clone, "git", "diff", "--cached", "--stat"))
            times["hook"].append(milliseconds(clone, ".git/hooks/pre-commit"))
            times["prek"].append(milliseconds(clone, arguments.prek, "run", "--config", ".git/no-op.yaml"))
    print("| | Median | 95th percentile | Worst |\n| --- | --- | --- | --- |")
    for name, values in times.items():
        print(row(f"{name}, ms", values))
    for other in ("git diff", "prek"):
        print(row(f"hook / {other}", [ours / theirs for ours, theirs in zip(times["hook"], times[other], strict=True)]))
    slowest = sorted(zip(times["hook"], (commit.id[:9] for commit in commits), strict=True), reverse=True)
    print("slowest:", ", ".join(commit for _, commit in slowest[:10]))


if __name__ == "__main__":
    main()
