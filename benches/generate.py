"""Generates a PDD project with a history, of any size."""

import random
import subprocess
from collections.abc import Iterator
from pathlib import Path

FILES_PER_UNIT = 10
COMMITS_PER_UNIT = 2
UNITS_PER_FOLDER = 50
PDDRC = """contexts:
  default:
    defaults: {generate_output_path: src/, test_output_path: tests/, example_output_path: examples/}
"""
WORDS = ["retry", "cache", "audit", "locale", "quota", "cursor", "batch", "token", "shard", "ledger", "window", "queue"]

Files = dict[str, str]


def paths(unit: int) -> tuple[str, str]:
    """The prompt and the code."""
    name = f"area{unit // UNITS_PER_FOLDER}/unit{unit}"
    return f"prompts/{name}_python.prompt", f"src/{name}.py"


def feature(rng: random.Random) -> tuple[str, str]:
    """A request, and the code that meets it."""
    name = "_".join(rng.sample(WORDS, 2)) + f"_{rng.randrange(10_000)}"
    return (
        f"- Provide {name}(items, limit), which checks the limit and returns the matching items.\n",
        f"def {name}(items, limit):\n    check(limit)\n    return [i for i in items if i.{name}][:limit]\n\n\n",
    )


def first_files(unit: int, rng: random.Random) -> Files:
    (prompt, code), folder = paths(unit), f"area{unit // UNITS_PER_FOLDER}"
    features = [feature(rng) for _ in range(20)]
    include = "<include>context/preamble.md</include>\n" if unit % 2 == 0 else ""
    files = {
        prompt: include + "".join(request for request, _ in features),
        code: "".join(function for _, function in features),
        f"examples/{folder}/unit{unit}_example.py": f"import unit{unit}\n",
        f"tests/{folder}/test_unit{unit}.py": f"import unit{unit}\n\n\ndef test_it():\n    assert unit{unit}\n",
    }
    others = range(FILES_PER_UNIT - len(files))
    return files | {f"assets/{folder}/kind{kind}/asset{unit}.txt": f"{unit} {kind}\n" for kind in others}


def commits(units: int) -> Iterator[Files]:
    """Each unit is added once. The other commits edit prompt and code, one of them, or neither."""
    rng = random.Random(units)
    files: Files = {".pddrc": PDDRC, "context/preamble.md": "Write typed Python.\n"}
    yield dict(files)
    added, total = 0, units * COMMITS_PER_UNIT
    for number in range(total):
        if added < units and (added == 0 or number < total // 10 or rng.random() < 0.6):
            change = first_files(added, rng)
            added += 1
        elif number % (total // 4) == 0:
            change = {"context/preamble.md": f"Write typed Python, edition {number}.\n"}
        else:
            edits = list(zip(paths(rng.randrange(added)), feature(rng), strict=True))
            chosen = rng.choices([edits, edits[1:], edits[:1], []], weights=[50, 20, 5, 25])[0]
            change = {path: files[path] + text for path, text in chosen} or {"NOTES.md": f"{number}\n"}
        files |= change
        yield change
    for unit in range(added, units):
        yield first_files(unit, rng)


def commit_all(folder: Path, changes: Iterator[Files]) -> None:
    """Makes a repository with a commit for each change."""
    subprocess.run(["git", "init", "--quiet", "--initial-branch=main", folder], check=True)
    stream = []
    for number, change in enumerate(changes):
        stream.append(
            f"commit refs/heads/main\ncommitter A <a@example.com> {1_700_000_000 + number} +0000\ndata 1\nx\n"
        )
        stream += [f"M 644 inline {path}\ndata {len(text)}\n{text}\n" for path, text in change.items()]
    subprocess.run(["git", "fast-import", "--quiet"], input="".join(stream).encode(), cwd=folder, check=True)
    # Packed as a clone would be.
    subprocess.run(["git", "repack", "-adfq"], cwd=folder, check=True)
    subprocess.run(["git", "reset", "--quiet", "--hard"], cwd=folder, check=True)


def generate(folder: Path, units: int) -> None:
    commit_all(folder, commits(units))
