#!/usr/bin/env bash
# Whatever goes wrong, baselines stay whole and nothing is left behind.
# shellcheck source=tests/e2e/project.sh
. "$(dirname "$0")/project.sh"

test_a_failing_workload_touches_no_baseline() {
    echo 'exec ./knobs' >run
    accepted '{command: "exec sh run", timeout: 3, teardown: "touch torn-down"}'
    local before script
    before=$(baseline_digest)
    # shellcheck disable=SC2016
    for script in 'exit 7' 'kill -SEGV $$' 'sleep 100' \
        'echo >>count; [ "$(wc -l <count)" -ne 5 ] && ./knobs'; do
        echo "echo last words; $script" >run
        for command in check "update --force"; do
            rm -f count torn-down
            # shellcheck disable=SC2086
            expect 2 $command
            holds '.verdict == "error" and (.workloads[0].message | contains("last words"))'
            [ -e torn-down ] || fail "no teardown after: $script"
        done
    done
    [ "$(baseline_digest)" = "$before" ] || fail "the baseline changed"
}

test_a_failing_step_stores_nothing() {
    for step in build setup prepare teardown; do
        define app "{$step: \"echo last words; exit 1\"}"
        expect 2 update
        says "last words"
        [ ! -e baselines ] || fail "stored though $step failed"
    done
}

test_unruly_workloads_are_measured() {
    define floods '{command: "head -c 3000000 /dev/zero; ./knobs"}'
    define reads '{command: "cat; ./knobs"}'
    define closes '{command: "exec <&- >&- 2>&-; ./knobs"}'
    define "é b" '{prepare: "cp knobs copy", command: "./copy && rm copy"}'
    expect 0 update </dev/zero
    turn lookup 150
    expect 1 check closes "é b"
    holds '[.workloads[].findings[0].symbol] == ["lookup", "lookup"]'
    holds ".workloads[1].next_command == \"hotgate update 'é b'\""
}

test_low_limits_and_one_cpu() {
    accepted
    turn lookup 100
    local cpu
    cpu=$(awk '/^Cpus_allowed_list/ { print $2 + 0 }' /proc/self/status)
    expect 1 prlimit --memlock=65536 --nofile=$((40 + 4 * $(nproc --all))) \
        taskset -c "$cpu" "$HOTGATE" check --runs 10 --format json
    blames lookup
}

test_an_interrupted_update_stores_nothing() {
    define app '{command: "touch running; ./knobs", teardown: "touch torn-down"}'
    local status=0
    "$HOTGATE" update --time 100 >"$OUT" 2>"$ERR" &
    await test -e running
    kill -TERM $!
    wait $! || status=$?
    [ "$status" -eq 143 ] || fail "exit $status"
    [ -e torn-down ] || fail "no teardown"
    [ ! -e baselines ] || fail "something was stored"
}

# A baseline from a profile is stored within milliseconds, so that faults meet the write.
imported() {
    define app
    seq 400 | sed 's/.*/main;function_& &/' >profile
    expect 0 update app --from profile
}

is_whole() {
    expect 0 check app --from profile
    [ "$(ls baselines/app)" = "$(cd baselines/app && echo *.json)" ] || fail "$(ls baselines/app)"
}

test_a_killed_update_leaves_a_whole_baseline() {
    imported
    for delay in $(seq 0.001 0.002 0.05); do
        { timeout -s KILL "$delay" "$HOTGATE" update app --from profile --force; } &>/dev/null || true
        expect 0 check app --from profile
    done
}

test_updates_at_once() {
    imported
    rm -r baselines
    local pids=() pid
    for _ in 1 2 3 4 5 6; do
        "$HOTGATE" update app --from profile --force >/dev/null &
        pids+=($!)
    done
    for pid in "${pids[@]}"; do wait "$pid" || fail "an update failed"; done
    is_whole
}

test_a_write_that_runs_out_of_room() {
    imported
    expect 2 prlimit --fsize=4096 "$HOTGATE" update app --from profile --force
    says baselines/app
    is_whole
}

test_a_read_only_folder() {
    imported
    hand_over
    chmod a-w baselines/app
    expect 2 as_nobody ./hotgate update app --from profile --force
    says "Permission denied"
    chmod u+w baselines/app
    is_whole
}

run_tests
