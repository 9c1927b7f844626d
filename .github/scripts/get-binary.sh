#!/usr/bin/env bash
# Gives the Action its binary: the one named by the input, else this version's release, else a build of this source.
set -euo pipefail

provide() {
    echo "path=$1" >>"$GITHUB_OUTPUT"
    exit 0
}

fail() {
    echo "::error::pdd-hook: $1"
    exit 2
}

if [ -n "${INPUT_BINARY:-}" ]; then
    binary=$(command -v -- "$INPUT_BINARY") || binary=$INPUT_BINARY
    [[ -f $binary && -x $binary && $binary != *$'\n'* ]] || fail "the binary input names no program"
    provide "$(cd -- "$(dirname -- "$binary")" && pwd)/$(basename -- "$binary")"
fi

# From here on, nothing in the checkout that is being judged may steer cargo.
cd "$GITHUB_ACTION_PATH"
version=$(sed -n 's/^version = "\([0-9A-Za-z.+-]*\)"$/\1/p' Cargo.toml)
suffix=$([ "$RUNNER_OS" != Windows ] || echo .exe)
asset="pdd-hook-$RUNNER_OS-$RUNNER_ARCH$suffix"

# Only a release's tag holds SHA256SUMS, so pinning the Action to a commit pins its binary too.
expected=$([ ! -f SHA256SUMS ] || sed -n "s/ [ *]$asset\$//p" SHA256SUMS)
if [ -n "$expected" ] && [ -n "${ACTION_REPOSITORY:-}" ]; then
    binary="$(mktemp -d "$RUNNER_TEMP/pdd-hook-XXXXXX")/pdd-hook$suffix"
    url="$GITHUB_SERVER_URL/$ACTION_REPOSITORY/releases/download/v$version/$asset"
    if curl --fail --silent --show-error --location --retry 2 --max-time 120 --output "$binary" "$url"; then
        actual=$(if command -v sha256sum >/dev/null; then sha256sum; else shasum -a 256; fi <"$binary")
        [ "${actual%% *}" = "$expected" ] || fail "$asset of release v$version does not match its checksum, so it is not run"
        chmod +x "$binary"
        provide "$binary"
    fi
fi

echo "pdd-hook: no released binary of $version is available for this runner, so it is built from source"
command -v cargo >/dev/null || fail "building needs Rust: install it in an earlier step, or set the binary input"
export CARGO_TARGET_DIR="${CARGO_TARGET_DIR:-$RUNNER_TEMP/pdd-hook-target}"
cargo build --quiet --locked --profile quick
provide "$CARGO_TARGET_DIR/quick/pdd-hook$suffix"
