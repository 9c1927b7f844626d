#!/bin/sh
# Installed by pdd-hook (script version 1). `pdd-hook uninstall` removes it.
hook=@HOOK@
binary=@BINARY@

# The hook that was here before runs first, with the same arguments and input.
status=0
previous="${0%/*}.pdd-hook/$hook"
[ -x "$previous" ] || previous="${0%/*}/$hook.before-pdd-hook"
if [ -x "$previous" ]; then
    "$previous" "$@" || status=$?
fi

# @GUARD@
if [ ! -x "$binary" ] && ! binary=$(command -v pdd-hook); then
    echo "pdd-hook: not found, so nothing was checked; put it on PATH and run: pdd-hook install" >&2
    exit "$status"
fi
if [ "$status" -eq 0 ]; then
    exec "$binary" hook "$hook" "$@"
fi
"$binary" hook "$hook" "$@"
exit "$status"
