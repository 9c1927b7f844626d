#!/bin/sh
# Builds pdd-hook, and shows its main job in a temporary repository. PDD_HOOK names a binary to use instead.
set -eu
if [ -z "${PDD_HOOK:-}" ]; then
    cd "$(dirname "$0")/.."
    cargo build --locked
    PDD_HOOK="$(cd "${CARGO_TARGET_DIR:-target}" && pwd)/debug/pdd-hook"
fi

project=$(mktemp -d)
trap 'rm -rf "$project"' EXIT
cd "$project"
# shellcheck disable=SC2046
unset $(git rev-parse --local-env-vars)
export GIT_CONFIG_GLOBAL=/dev/null GIT_CONFIG_NOSYSTEM=1

step() {
    printf '\n== %s\n' "$1"
}

commit() {
    git add --all
    git -c user.name=You -c user.email=you@example.com commit --quiet --message "$1" 2>&1
}

step "A project with one unit: a prompt, and the code generated from it"
git init --quiet --initial-branch=main
mkdir prompts
printf 'Write a calculator.\n\ndivide(a, b) returns the quotient.\n' >prompts/calc_python.prompt
printf 'def divide(a, b):\n    return a / b\n' >calc.py
commit "Add calc"
"$PDD_HOOK" install 2>&1

step "Commit a hotfix to the code"
printf 'def divide(a, b):\n    if b == 0:\n        return float("inf")\n    return a / b\n' >calc.py
commit "Survive division by zero"

step "Weeks later, commit a prompt edit. Plain regeneration would now wipe out the hotfix"
echo 'Validate inputs: raise TypeError unless the arguments are numeric.' >>prompts/calc_python.prompt
commit "Ask for validation"
