#!/usr/bin/env bash
# Usage: tests/run.sh BUILD_FOLDER...
# Runs every unit and end-to-end test against each build. A test that exits 77 is skipped.
set -u
cd "$(dirname "$0")/.." || exit 2
passed=0 failed=0 skipped=0
log=$(mktemp)
trap 'rm -f "$log"' EXIT

run_one() {
    local label=$1 started=$SECONDS status=0
    shift
    timeout 600 "$@" >"$log" 2>&1 </dev/null || status=$?
    case $status in
    0) passed=$((passed + 1)) && echo "ok    $label ($((SECONDS - started)) s)" ;;
    77) skipped=$((skipped + 1)) && echo "skip  $label: $(tail -n 1 "$log")" ;;
    *) failed=$((failed + 1)) && echo "FAIL  $label" && cat "$log" ;;
    esac
}

for build in "$@"; do
    export HOTGATE=$PWD/$build/hotgate
    while read -r source; do
        run_one "$build: $source" "$build/${source%.c}"
    done < <(find tests/unit -name 'test_*.c' | sort)
    for script in tests/e2e/test_*.sh; do
        run_one "$build: $script" bash "$script"
    done
done
echo "$passed passed, $failed failed, $skipped skipped"
[ "$failed" -eq 0 ]
