"""Reads code with each language's own parser, so that the replay does not judge pdd-hook by its own."""

import ast
import json
import subprocess
import warnings
from dataclasses import dataclass

# Needs node, with the `typescript` package in NODE_PATH.
TYPESCRIPT = """
const ts = require("typescript");
const text = require("fs").readFileSync(0, "utf8");
const file = ts.createSourceFile(process.argv[1], text, ts.ScriptTarget.Latest, true);
const retyped = ts.createPrinter({ removeComments: true }).printFile(file);
const definitions = file.statements.map((statement) => statement.getText());
console.log(JSON.stringify({ retyped, definitions, errors: file.parseDiagnostics.length }));
"""
Definition = ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef


@dataclass
class Syntax:
    # Parsed and printed again, without comments.
    retyped: str
    # The lines of that, without docstrings.
    statements: list[str]
    # The text of each definition, as it is in the file.
    definitions: set[str]


def read(text: str, path: str) -> Syntax | None:
    """None if it does not parse."""
    return read_python(text) if path.endswith(".py") else read_typescript(text, path)


def read_python(text: str) -> Syntax | None:
    try:
        with warnings.catch_warnings(action="ignore"):
            tree = ast.parse(text)
    except SyntaxError:
        return None
    retyped, lines, definitions = ast.unparse(tree) + "\n", text.split("\n"), set()
    for node in ast.walk(tree):
        if isinstance(node, Definition):
            definitions.add("\n".join(lines[node.lineno - 1 : node.end_lineno]))
        if isinstance(node, Definition | ast.Module) and ast.get_docstring(node) is not None:
            del node.body[0]
    return Syntax(retyped, [line for line in ast.unparse(tree).splitlines() if line], definitions)


def read_typescript(text: str, path: str) -> Syntax | None:
    done = subprocess.run(["node", "-e", TYPESCRIPT, path], input=text, capture_output=True, text=True, check=True)
    result = json.loads(done.stdout)
    statements = [line.strip() for line in result["retyped"].splitlines() if line.strip()]
    return None if result["errors"] else Syntax(result["retyped"], statements, set(result["definitions"]))
