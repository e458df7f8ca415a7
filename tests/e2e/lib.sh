# shellcheck shell=bash
# Sourced by every end-to-end test, which defines test_* functions and ends with run_tests.
# Each function runs in an empty folder of its own. ONLY=test_name picks one.
set -u
REPOSITORY=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)
HOTGATE=${HOTGATE:-$REPOSITORY/build/hotgate}
SCRATCH=$(mktemp -d)
trap 'rm -rf "$SCRATCH"' EXIT
OUT=$SCRATCH/stdout
ERR=$SCRATCH/stderr
export XDG_CACHE_HOME=$SCRATCH/cache GIT_CONFIG_GLOBAL=/dev/null
export GIT_AUTHOR_NAME=test GIT_AUTHOR_EMAIL=test@example.invalid
export GIT_COMMITTER_NAME=test GIT_COMMITTER_EMAIL=test@example.invalid
# A sanitizer's default status, 1, would read as a regression.
export ASAN_OPTIONS=exitcode=99 UBSAN_OPTIONS=exitcode=99:print_stacktrace=1
unset GITHUB_ACTIONS GITHUB_STEP_SUMMARY

fail() {
    echo "failed: $*"
    [ ! -e "$OUT" ] || { head -c 6000 "$OUT"; tail -c 4000 "$ERR"; }
    exit 1
}

skip() {
    echo "$*"
    exit 77
}

# expect STATUS COMMAND...: runs the command into $OUT and $ERR and checks its exit status.
expect() {
    local wanted=$1 status=0
    shift
    "$@" >"$OUT" 2>"$ERR" || status=$?
    [ "$status" -eq "$wanted" ] || fail "exit $status, not $wanted: $*"
}

hotgate() { "$HOTGATE" "$@"; }

# says TEXT: the last command printed the text on either stream.
says() { grep -qF -- "$1" "$OUT" "$ERR" || fail "the output lacks: $1"; }
never_says() { ! grep -qF -- "$1" "$OUT" "$ERR" || fail "the output holds: $1"; }

# holds FILTER: the jq filter is true of the last command's JSON.
holds() { jq -e "$1" "$OUT" >/dev/null || fail "not true: $1"; }

# can_sample OPTION...: skips the test unless this machine can record with these options.
can_sample() { "$HOTGATE" record "$@" -o "$SCRATCH/probe" -- true 2>"$ERR" || skip "$(cat "$ERR")"; }

# share FIELD NAME LEAST: the symbol has at least that share, in percent.
share() { holds "[.symbols[] | select(.name == \"$2\") | .$1] | add >= $3"; }

await() {
    for _ in $(seq 400); do
        "$@" && return
        sleep 0.05
    done
    fail "never true: $*"
}

is_gone() { ! grep -qs '^State:.[^Z]' "/proc/$(cat "$1")/status"; }

# Runs the calling test anew in a mount namespace of its own, so that its mounts go when it ends.
private_mounts() {
    [ -z "${PRIVATE_MOUNTS:-}" ] || return 0
    unshare --mount mount -t tmpfs probe . 2>"$ERR" || skip "cannot mount: $(cat "$ERR")"
    local script=$REPOSITORY/tests/e2e/${0##*/}
    PRIVATE_MOUNTS=1 ONLY=${PWD##*/} unshare --mount bash "$script" | sed '/^ok /d; /^FAILED /d'
    exit "${PIPESTATUS[0]}"
}

# compile OUTPUT PROGRAM [FLAG...]: builds tests/programs/PROGRAM.c as an ordinary release build.
compile() { cc -O2 -g -pthread -o "$1" "$REPOSITORY/tests/programs/$2.c" "${@:3}"; }

run_tests() {
    local name status worst=77
    for name in ${ONLY:-$(compgen -A function test_)}; do
        mkdir "$SCRATCH/$name"
        rm -f "$OUT" "$ERR"
        (
            set -e
            cd "$SCRATCH/$name"
            "$name"
        )
        status=$?
        case $status in
        0) echo "ok $name" && [ "$worst" -ne 1 ] && worst=0 ;;
        77) ;;
        *) echo "FAILED $name" && worst=1 ;;
        esac
    done
    exit "$worst"
}
