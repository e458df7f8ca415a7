#!/usr/bin/env bash
# However a run is cut short, and under every sampler, nothing of it stays.
# shellcheck source=tests/e2e/lib.sh
. "$(dirname "$0")/lib.sh"

# stuck SAMPLER [KEYS]: a workload that never ends, with a daemon and a stopped child in `place`.
stuck() {
    can_sample --sampler "$1"
    mkdir -p workloads place temporary
    export TMPDIR=$PWD/temporary
    rm -f ./*.id ready torn-down
    cat >run <<'END'
here=$PWD
cd place
(setsid sleep 60 & echo $! >"$here/daemon.id")
sleep 60 &
kill -STOP $!
echo $! >"$here/stopped.id"
echo $$ >"$here/command.id"
: >"$here/ready"
while :; do :; done
END
    jq -n --arg sampler "$1" '{command: ["sh", "run"], sampler: $sampler,
        setup: "setsid sleep 60 & echo $! >server.id", teardown: "touch torn-down"} * '"${2:-"{}"}" \
        >workloads/stuck.json
}

# Signals the whole process group, as a terminal does.
interrupted_by() {
    local status=0
    setsid env --default-signal "$HOTGATE" update >"$OUT" 2>"$ERR" &
    await test -e ready
    kill -"$1" -- -$!
    wait $! 2>/dev/null || status=$?
    [ "$status" -eq $((128 + $(kill -l "$1"))) ] || fail "exit $status after SIG$1"
}

nothing_is_left() {
    is_gone server.id && is_gone command.id && is_gone daemon.id && is_gone stopped.id &&
        [ -z "$(ls -A temporary)" ] && [ ! -e baselines ]
}

ends_cleanly() {
    for signal in INT TERM HUP; do
        stuck "$1"
        interrupted_by "$signal"
        [ -e torn-down ] || fail "no teardown after SIG$signal"
        nothing_is_left || fail "something is left after SIG$signal"
    done

    stuck "$1"
    interrupted_by KILL
    await nothing_is_left

    # The limit doubles until a run has got as far as starting its processes.
    for seconds in 0.5 1 2 4 8 16; do
        stuck "$1" "{timeout: $seconds}"
        expect 2 hotgate update
        says "timed out"
        [ -e torn-down ] || fail "no teardown after a timeout"
        [ ! -e ready ] || break
    done
    [ -e ready ] || fail "the workload never started"
    nothing_is_left || fail "something is left after a timeout"
}

test_under_perf() { ends_cleanly perf; }
test_under_ptrace() { ends_cleanly ptrace; }
test_under_callgrind() { ends_cleanly callgrind; }

# The unmount fails unless the run's processes are gone by then.
test_teardown_can_unmount() {
    private_mounts
    for sampler in perf ptrace callgrind; do
        stuck "$sampler" '{setup: "mount -t tmpfs mine place", teardown: "umount place"}'
        interrupted_by INT
        ! mountpoint -q place || fail "the mount is left under $sampler"
    done
}

test_a_second_signal_ends_a_teardown_that_hangs() {
    stuck auto '{teardown: "echo $$ >id; mv id teardown.id; exec sleep 60"}'
    "$HOTGATE" update >"$OUT" 2>"$ERR" &
    await test -e ready
    kill -TERM $!
    await test -e teardown.id
    sleep 1.1
    kill -TERM $!
    ! wait $! || fail "success"
    is_gone teardown.id || fail "teardown runs on"
    nothing_is_left || fail "something is left"
}

run_tests
