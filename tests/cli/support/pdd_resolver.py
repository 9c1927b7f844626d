"""Asks the real pdd where each unit's files are and how it hashes them, as `pdd sync` would.

Takes a JSON file that lists [root, basename, language], and prints one object for each.
"""

import contextlib
import json
import os
import sys
from pathlib import Path

from pdd import sync_main
from pdd.construct_paths import construct_paths
from pdd.sync_determine_operation import calculate_current_hashes, get_pdd_file_paths


def resolve(root: str, basename: str, language: str) -> dict[str, object]:
    os.chdir(root)
    found = sync_main._find_prompt_in_contexts(basename)
    if found:
        context, folder = found[0], found[1].parent
    else:
        config = construct_paths({}, False, True, "sync", {"basename": basename})[0]
        context, folder = None, Path(config.get("prompts_dir", "prompts"))
    prompt = sync_main._detect_languages_with_context(basename, folder.absolute(), context_name=context)[language]
    # sync passes the prompt's own folder, which empties {category}; templates are compared as pdd documents them.
    depth = basename.count("/") if "outputs" in Path(".pddrc").read_text() else 0
    paths = get_pdd_file_paths(basename, language, str(prompt.parents[depth]), context_override=context)
    places = {kind: os.path.relpath(Path(paths[kind]).resolve(), root) for kind in ("code", "example", "test")}
    return {"paths": places, "hashes": calculate_current_hashes(paths)}


with contextlib.redirect_stdout(sys.stderr):
    answers = [resolve(*unit) for unit in json.loads(Path(sys.argv[1]).read_text())]
print(json.dumps(answers))
