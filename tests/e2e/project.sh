# shellcheck shell=bash
# A small project around tests/programs/knobs.c, for the tests of the commands that judge.
# shellcheck source=tests/e2e/lib.sh
. "$(dirname "${BASH_SOURCE[0]}")/lib.sh"
compile "$SCRATCH/knobs" knobs

# No load on the machine reaches these tolerances, and every planted effect is far beyond them.
WIDE='{"total": "150%", "symbol": "200%", "floor": "30%"}'

# define NAME [KEYS]: writes a workload that runs ./knobs; KEYS is a jq object that overrides.
define() {
    mkdir -p workloads
    [ -e knobs ] || cp "$SCRATCH/knobs" .
    jq -n "{command: [\"./knobs\"], tolerance: $WIDE} * ${2:-"{}"}" >"workloads/$1.json"
}

# turn KNOB VALUE: parse and render cost 10 units unless turned, and lookup 1.
turn() { echo "$2" >"$1"; }

check() { hotgate check --runs 10 --format json "$@"; }
update() { hotgate update --runs 10 --format json "$@"; }

# accepted [KEYS]: the workload "app", with a baseline.
# shellcheck disable=SC2120
accepted() {
    define app "$@"
    expect 0 update
}

commit() { git add -A && git commit -qm "$1"; }

# A repository whose workload "app" is built from source.
committed_project() {
    [ -e ../.git ] || git init -q -b main
    cp "$REPOSITORY/tests/programs/knobs.c" .
    echo /knobs >.gitignore
    define app "{build: \"cc -O2 -g -o knobs knobs.c\"} * ${1:-"{}"}"
    commit start
}

# Makes build_index ask a hundred times as much of lookup.
spoil_source() { sed -i 's/knob("lookup", 1)/knob("lookup", 100)/' knobs.c; }

REGRESSIONS='[.workloads[].findings[] | select(.kind == "regression")]'
blames() { holds "${REGRESSIONS}[0].symbol == \"$1\""; }

baseline_digest() { find baselines -type f -exec sha256sum {} + | sort; }

# as_nobody COMMAND...: an ordinary user, also where the tests run as root.
as_nobody() {
    if [ "$(id -u)" -eq 0 ]; then
        setpriv --reuid 65534 --regid 65534 --clear-groups "$@"
    else
        "$@"
    fi
}

# Hands the folder, with ./hotgate in it, to that user.
hand_over() {
    cp "$HOTGATE" hotgate
    chmod 755 "$SCRATCH"
    [ "$(id -u)" -ne 0 ] || chown -R 65534:65534 .
    as_nobody ./hotgate record -o probe -- true 2>/dev/null || skip "ordinary users cannot sample"
}
