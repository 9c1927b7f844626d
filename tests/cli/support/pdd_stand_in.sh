#!/bin/sh
# A quick stand-in for pdd. Its "model" turns the prompt line `Support X.` into the code line `X = True`, and back.
# Scripts named before-OPERATION, after-OPERATION, before-N and after-N in the home folder run around a call.
set -eu
while [ "$1" != --output-cost ]; do shift; done
cost=$2 operation=$3
shift 3
echo "$operation" >>"$HOME/calls"
number=$(wc -l <"$HOME/calls")

around() {
    for script in "$HOME/$1-$operation" "$HOME/$1-$((number))"; do
        # shellcheck source=/dev/null
        [ ! -f "$script" ] || . "$script"
    done
}

files='' output='' earlier=''
while [ $# -gt 0 ]; do
    case $1 in
    --output | --output-code) output=$2 && shift ;;
    --original-prompt) earlier=$2 && shift ;;
    --output-test) test_output=$2 && shift ;;
    --output-* | --unit-test | --csv | --max-attempts) shift ;;
    --*) ;;
    *) files="$files $1" ;;
    esac
    shift
done
# shellcheck disable=SC2086
set -- $files
prompt=$1 code=${2-}
export test_output

around before
case $operation in
generate)
    if [ -z "$earlier" ]; then
        : >"$output"
    elif [ -f "$HOME/forgetful" ]; then
        cp "$HOME/forgetful" "$output"
    fi
    sed -n 's/^Support \([a-z0-9_]*\)\..*/\1/p' "$prompt" | while read -r name; do
        grep -q "^$name = " "$output" || { echo "$name = True" && cat "$output"; } >"$HOME/draft$$"
        [ ! -f "$HOME/draft$$" ] || mv "$HOME/draft$$" "$output"
    done
    touch "$output"
    # As pdd does.
    git add "$prompt"
    ;;
update)
    cp "$prompt" "$output"
    grep -vxFf "$3" "$code" | sed 's/^ */It must: /' >>"$output" || true
    ;;
example) echo "# example $number" >"$output" ;;
test) echo "# test $number" >"$output" ;;
esac
printf 'model,cost\nmock,0.25\n' >"$cost"
around after
