#!/usr/bin/env bash
# Checks against stored baselines, and ab.
# shellcheck source=tests/e2e/project.sh
. "$(dirname "$0")/project.sh"

test_a_regression_is_named_with_its_callers() {
    accepted
    expect 0 check
    holds '.verdict == "pass" and .workloads[0].verdict == "pass"'
    turn lookup 100
    expect 1 check --report report.txt
    holds '.verdict == "regression" and (.workloads[0] | .name == "app" and .verdict == "regression")'
    holds '.workloads[0].total | .base > 1e6 and .change > 150 and
        (.change - 100 * (.new / .base - 1) | fabs) < 1'
    holds "$REGRESSIONS"' | length == 1 and (.[0] | .symbol == "lookup" and .object == "knobs" and
        .metric == "cpu" and .new > 10 * .base and .via[0] == "build_index" and
        .interval[0] < .change and .change < .interval[1] and (.location | test("^knobs.c:[0-9]+$")))'
    expect 0 cat report.txt
    says "Intended? Run: hotgate update app"
}

test_a_new_function_counts_from_zero() {
    turn lookup 0
    accepted
    turn lookup 100
    expect 1 check
    blames lookup
    holds "${REGRESSIONS}[0] | .base == 0 and .change == null"
}

test_the_worst_verdict_wins() {
    mkdir slow
    cp "$SCRATCH/knobs" slow/
    define fine
    define slow '{directory: "slow"}'
    define broken '{command: "test ! -e fault && ./knobs"}'
    expect 0 update
    define unmeasured
    touch fault
    turn slow/lookup 100
    expect 1 check
    holds '[.workloads[].verdict] == ["error", "pass", "regression", "inconclusive"]'
    expect 2 check unmeasured broken fine
    expect 3 check fine unmeasured
    expect 2 check fien
    says "did you mean 'fine'"
}

test_no_baseline_and_other_work_are_no_pass() {
    define app
    expect 3 hotgate check
    says ": hotgate update app"
    never_says ": Run:"
    expect 0 update
    define app '{env: {SIZE: "large"}}'
    expect 3 check
    says "different work"
    define app '{timeout: 50, build: "true", description: "the same work"}'
    expect 0 check
}

test_a_baseline_without_a_workload_is_pointed_out() {
    accepted
    cp -r baselines/app baselines/gone
    expect 0 check
    says "baselines/gone has no workload"
}

test_rules_for_symbols() {
    accepted
    turn lookup 100
    define app '{symbols: {"look*": {ignore: true}, "no_such_*": {ignore: true}}}'
    expect 0 hotgate check --runs 10
    says '"no_such_*" matches no symbol'
    never_says '"look*"'
    define app '{symbols: {"l??kup": {tolerance: "100000%"}}}'
    expect 0 check
    define app '{symbols: {"parse": {ignore: true}}}'
    expect 1 check
    rm lookup
    define app '{symbols: {parse: {max_share: "5%"}}}'
    expect 1 check
    blames parse
    says "raise \`max_share\`"
    never_says "hotgate update"
}

test_tolerances_on_the_command_line_win() {
    accepted
    turn lookup 100
    expect 0 check --tolerance total=5000%,symbol=100000%
    define app '{tolerance: {total: "5000%", symbol: "100000%"}}'
    expect 0 check
    expect 1 check --tolerance symbol=200%
    expect 2 check --tolerance symbol=200
}

test_an_improvement_passes_with_a_hint() {
    turn lookup 150
    accepted
    rm lookup
    expect 0 check
    holds '.workloads[0] | .findings[0].kind == "improvement" and .findings[0].symbol == "lookup"
        and .next_command == "hotgate update app"'
}

test_peak_memory() {
    accepted '{tolerance: {total: "100000%", floor: "100000%"}}'
    turn mebibytes 48
    expect 1 check
    holds "$REGRESSIONS"' | any(.metric == "memory" and .symbol == null and .new - .base > 3e7)'
    expect 0 check --tolerance memory=100000%
}

test_too_few_runs_are_no_pass() {
    accepted
    expect 3 hotgate check --runs 1
    says "Too little evidence"
}

test_the_baseline_s_sampling_is_reused() {
    can_sample --event page-faults
    define app
    expect 0 update --event page-faults
    turn mebibytes 48
    expect 1 check --tolerance memory=100000%
    holds '.workloads[0].against == "the stored baseline"'
    expect 3 check --event cpu-clock
    says "unlike units"
    rm -r baselines mebibytes
    expect 0 update --rate 1234
    expect 0 check
    holds '[.workloads[0].measurements[].sampling | .rate // .rate_hz] == [1234, 1234]'
}

test_the_hint_updates_the_baseline_that_failed() {
    can_sample --event page-faults
    accepted
    expect 0 update --event page-faults
    turn mebibytes 48
    expect 1 check --event page-faults
    holds '.workloads[0].next_command == "hotgate update app --event page-faults"'
}

test_shards_take_each_workload_once() {
    define a && define b && define c
    expect 0 update --shard 2/2
    [ "$(ls baselines)" = b ] || fail "stored: $(ls baselines)"
    expect 3 check --shard 1/2 --report 1.json
    expect 0 check --shard 2/2 --report 2.json
    expect 3 hotgate report 1.json 2.json --format json
    holds '[.workloads[].name] | sort == ["a", "b", "c"]'
}

test_a_shard_with_nothing_to_judge_leaves_the_verdict_to_the_merge() {
    define a '{requires: "false"}'
    expect 0 check --shard 1/2 --report 1.json
    expect 0 check --shard 2/2 --report 2.json
    expect 3 hotgate report 1.json 2.json
    says "nothing was compared"
    expect 3 hotgate report 2.json
    expect 3 check --shard 1/1
}

test_an_ordinary_user() {
    define app
    hand_over
    expect 0 as_nobody ./hotgate update --runs 10
    expect 0 as_nobody ./hotgate check --runs 10
    turn lookup 100
    expect 1 as_nobody ./hotgate check --runs 10 --format json
    blames lookup
}

test_ab_needs_no_files() {
    mkdir old new
    cp "$SCRATCH/knobs" old/old
    cp "$SCRATCH/knobs" new/new
    turn new/lookup 100
    local options=(--runs 10 --format json --tolerance "total=150%,symbol=200%,floor=30%")
    expect 1 hotgate ab 'cd old && ./old' 'cd new && ./new' "${options[@]}"
    blames lookup
    expect 0 hotgate ab old/old new/new "${options[@]}"
    expect 2 hotgate ab 'echo last words; exit 4' new/new
    says "base side"
    says "last words"
    expect 2 hotgate ab old/old ' '
    says "is empty"
}

run_tests
