#!/usr/bin/env bash
# Usage: ci/demo.sh HOTGATE
# Stores a baseline of the healthy allocator, checks it, then checks the regressed one. The second
# act catches the same change by its growth, at sizes where it is still cheap.
set -euo pipefail
hotgate=$(realpath "$1")
programs=$(realpath "$(dirname "$0")/../build/workloads")
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"
mkdir workloads
# The failure below is intended, so it must not annotate a GitHub job that runs the demo.
unset GITHUB_ACTIONS GITHUB_STEP_SUMMARY

# step STATUS COMMENT ARGUMENT...: runs hotgate and insists on the exit status.
step() {
    local wanted=$1 status=0
    printf '\n# %s\n$ hotgate %s\n' "$2" "${*:3}"
    "$hotgate" "${@:3}" || status=$?
    if [ "$status" -ne "$wanted" ]; then
        echo "The demo failed: hotgate exited with $status, not $wanted." >&2
        exit 1
    fi
}

cp "$programs/extent-alloc" alloc
step 0 "Describe the workload: an extent allocator that searches from a hint." \
    add extent-alloc -- ./alloc --extents 20000
step 0 "Store its baseline." update extent-alloc --time 4
step 0 "Unchanged, it passes." check --time 8
cp "$programs/extent-alloc-regressed" alloc
step 1 "This build walks the whole free-space tree on each allocation." check --time 4

cp "$programs/extent-alloc" alloc
cat >workloads/small.json <<'END'
{"command": ["./alloc", "--extents", "{N}"], "scale": {"N": [200, 400, 800, 1600]}}
END
printf '\n# Second act: the healthy build again, on tests too small to hurt.\n$ cat workloads/small.json\n'
cat workloads/small.json
step 0 "Store how its costs grow with N." update small --time 4
cp "$programs/extent-alloc-regressed" alloc
step 1 "The walk is still cheap, but its exponent gives it away." check small --time 6
