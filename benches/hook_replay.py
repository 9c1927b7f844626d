"""Times the commit hook on a clone's recent commits, each seen for the first time, beside git's diff and prek."""

import statistics
import time
from pathlib import Path

from history import Clone, scratch_copy
from timing import NO_OP

COMMITS = 200


def milliseconds(clone: Clone, *command: str | Path) -> float:
    start = time.perf_counter()
    done = clone.run(*command)
    if done.returncode != 0:
        raise SystemExit(f"{command} failed:\n{done.stderr.decode()}")
    return (time.perf_counter() - start) * 1000


def row(name: str, values: list[float]) -> list[str]:
    high = statistics.quantiles(values, n=20)[-1]
    return [name, *(f"{value:,.2f}" for value in (statistics.median(values), high, max(values)))]


def table(source: Path, binary: Path, prek: Path) -> list[list[str]]:
    times: dict[str, list[float]] = {"hook": [], "git diff": [], "prek": []}
    with scratch_copy(source, binary) as clone:
        commits = clone.commits()[-COMMITS:]
        clone.git("checkout", "--quiet", "--detach", commits[0].parent)
        clone.run(clone.binary, "install")
        (clone.folder / ".git/no-op.yaml").write_text(NO_OP)
        for commit in commits:
            clone.git("-c", "core.hooksPath=/dev/null", "checkout", "--quiet", "--force", "--detach", commit.id)
            clone.git("reset", "--quiet", "--soft", commit.parent)
            times["git diff"].append(milliseconds(clone, "git", "diff", "--cached", "--stat"))
            times["hook"].append(milliseconds(clone, ".git/hooks/pre-commit"))
            times["prek"].append(milliseconds(clone, prek, "run", "--config", ".git/no-op.yaml"))
    rows = [[f"Replay of {source.name}", "Median", "95th percentile", "Worst"]]
    rows += [row(f"{name}, ms", values) for name, values in times.items()]
    for other in ("git diff", "prek"):
        ratios = [ours / theirs for ours, theirs in zip(times["hook"], times[other], strict=True)]
        rows.append(row(f"hook / {other}", ratios))
    return rows
