#!/bin/bash
# Judging only the part that matters: focus, processes, operations, and the kernel's time.
# shellcheck source=tests/e2e/lib.sh
. "$(dirname "$0")/lib.sh"

compile "$SCRATCH/phases" phases
compile "$SCRATCH/server" service
cp "$SCRATCH/server" "$SCRATCH/load"
export PATH=$SCRATCH:$PATH

# Runs hotgate as a user from whom the kernel is hidden.
blind() {
    if [ "$(id -u)" -eq 0 ]; then
        setpriv --reuid=65534 --regid=65534 --clear-groups ./hotgate "$@"
    else
        ./hotgate "$@"
    fi
}

hide_kernel() {
    [ "$(cat /proc/sys/kernel/perf_event_paranoid)" -ge 2 ] || skip "the kernel is visible to all"
    chmod a+x "$SCRATCH" && chmod a+rwx .
    cp "$HOTGATE" hotgate
}

# Wide enough for a loaded machine; what is planted is far wider.
LOOSE=(--tolerance 'total=100%,symbol=100%,floor=20%' --time 3)

blames() { holds ".workloads[0].findings[0] | [.symbol, .via[]] | index(\"$1\")"; }

test_focus_leaves_out_a_slower_set_up() {
    expect 0 hotgate ab --focus measured "${LOOSE[@]}" 'phases 20 50 0' 'phases 300 50 0'
    expect 1 hotgate ab "${LOOSE[@]}" 'phases 20 50 0' 'phases 300 50 0' --format json
    blames set_up
}

test_focus_fails_a_slower_function_however_the_rest_improves() {
    expect 1 hotgate ab --focus measured 'phases 300 20 0' 'phases 20 120 0' --format json
    blames measured
}

test_a_focus_that_matches_nothing_is_no_pass() {
    expect 3 hotgate ab --focus mesured --time 0.5 'phases 20 20 0' 'phases 20 20 0'
    says focus
}

test_system_time_fails_the_check_where_the_kernel_is_hidden() {
    hide_kernel
    expect 0 blind add reads -- sh -c "phases 0 50 \$READS"
    READS=0 expect 0 blind update --time 1
    READS=3000 expect 1 blind check --format json
    holds '.workloads[0].total.change > 100'
}

test_system_time_under_a_focus_is_not_lost() {
    hide_kernel
    expect 1 blind ab --focus measured 'phases 0 50 0' 'phases 0 50 3000' --format json
    blames measured
    holds '.workloads[0].total.change > 100'
    blind record --sampler perf -o out -- true 2>/dev/null || return 0
    blind ab --sampler perf --focus measured --runs 3 'phases 0 50 0' 'phases 0 50 0' >"$OUT" || true
    says 'the focus leaves out all system time'
}

test_only_the_chosen_process_counts() {
    expect 0 hotgate ab --process server "${LOOSE[@]}" \
        'load load 1 | server serve 2' 'load load 10 | server serve 2'
    expect 1 hotgate ab --process server --format json \
        'load load 10 | server serve 1' 'load load 1 | server serve 6'
    blames handle_request
}

test_attached_recordings_can_be_compared() {
    local units server=
    trap 'kill $server 2>/dev/null' EXIT
    for units in 1 8; do
        mkdir "$units"
        mkfifo requests
        server serve "$units" <>requests &
        server=$!
        for run in 1 2 3; do
            (sleep 0.3 && load load 0 >requests) &
            expect 0 hotgate record -o "$units/$run" --pid "$server" --time 0.7
            wait $!
        done
        kill "$server"
        rm requests
    done
    trap - EXIT
    expect 0 hotgate show 8 --format json
    holds '.symbols[0].name == "handle_request"'
    expect 1 hotgate diff 1 8 --format json
    blames handle_request
}

# shellcheck disable=SC2016 # for the workload's shell
test_a_fixed_time_benchmark_is_judged_by_operation() {
    mkdir workloads
    jq -n '{command: "phases for 30 $UNITS", operations: "(\\d+) operations"}' >workloads/timed.json
    UNITS=1 expect 0 hotgate update --time 1
    UNITS=6 expect 1 hotgate check --format json
    holds '.workloads[0].total.change > 150'
    blames measured
}

test_a_stripped_program_is_named_with_the_remedy() {
    strip -o bare "$SCRATCH/phases"
    expect 0 hotgate record -o out -- ./bare 0 200 0
    expect 0 hotgate show out
    says 'bare is stripped'
    expect 1 hotgate ab './bare 0 20 0' './bare 0 200 0'
    says 'bare is stripped'
    says '-dbgsym'
    expect 0 hotgate add bare -- sh -c "./bare 0 \$UNITS 0"
    UNITS=20 expect 0 hotgate update --time 1
    UNITS=200 expect 1 hotgate check
    says 'bare is stripped'
}

test_symbols_that_appear_are_no_regression_and_renew_the_baseline() {
    strip -o app "$SCRATCH/phases"
    expect 0 hotgate add app -- ./app 0 20 0
    expect 0 hotgate update --time 1
    cp --remove-destination "$SCRATCH/phases" app
    expect 0 hotgate check "${LOOSE[@]}"
    says 'app lacks symbols on the base side only'
    expect 0 hotgate update --time 1
    grep -q '"measured"' baselines/app/* || fail "the baseline still has no names"
}

run_tests
