#!/usr/bin/env bash
# Usage: tests/fuzz/run.sh FOLDER SECONDS [TARGET...]
# Runs each target in turn. What it learns stays in FOLDER/corpus/, and an input that fails in
# FOLDER/findings/. A target is a folder of seeds; one with no program of its own is of profiles.
set -euo pipefail

folder=$1
seconds=$2
shift 2
if [ $# -eq 0 ]; then
    seeds=("$folder"/seeds/*)
    set -- "${seeds[@]##*/}"
fi

# GLib's own allocator would hide faults from ASan, and its warnings are faults too.
export G_SLICE=always-malloc G_DEBUG=fatal-warnings UBSAN_OPTIONS=print_stacktrace=1
status=0
for target in "$@"; do
    program=$folder/bin/$target
    [ -x "$program" ] || program=$folder/bin/profile
    log=$folder/findings/$target.log
    mkdir -p "$folder/corpus/$target" "$folder/findings"
    if "$program" -max_total_time="$seconds" -timeout=10 -max_len=16384 -malloc_limit_mb=1024 \
        -artifact_prefix="$folder/findings/$target-" \
        "$folder/corpus/$target" "$folder/seeds/$target" 2>"$log"; then
        echo "$target: $(tail -n 1 "$log")"
    else
        echo "$target: FAILED; see $log"
        status=1
    fi
done
exit $status
