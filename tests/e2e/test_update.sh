#!/usr/bin/env bash
# What update stores, and what it leaves alone.
# shellcheck source=tests/e2e/project.sh
. "$(dirname "$0")/project.sh"

test_a_baseline_changes_only_with_reason() {
    accepted
    holds '.workloads[0].action == "stored"'
    local before
    before=$(baseline_digest)
    expect 0 update
    holds '.workloads[0].action == "kept"'
    [ "$(baseline_digest)" = "$before" ] || fail "rewritten without a change"
    expect 0 update --force
    [ "$(baseline_digest)" != "$before" ] || fail "--force did not rewrite it"
    turn lookup 100
    expect 0 update
    holds '.verdict == "pass" and .workloads[0].action == "stored"'
    blames lookup
    expect 0 check
    define app '{env: {SIZE: "large"}}'
    expect 0 update
    says "different work"
    expect 0 check
}

test_a_baseline_tells_nothing_of_its_maker() {
    accepted '{env: {TOKEN: "hunter2"}}'
    expect 1 grep -rF -e hunter2 -e "$PWD" -e "$REPOSITORY" -e "\"$(uname -n)\"" baselines
}

test_thin_evidence_is_never_stored() {
    define app
    expect 0 hotgate update --runs 1 --format json
    holds '[.workloads[0].measurements.new.running.batches.runs[]] | add >= 5'
    rm -r baselines
    define app '{focus: "no_such_function"}'
    expect 3 update --force
    says "No baseline was stored"
    printf 'main;parse 3\n' >few.folded
    define app
    expect 3 update app --from few.folded
    [ ! -e baselines ] || fail "something was stored"
}

test_the_sampling_settings_last() {
    can_sample --event page-faults
    define app
    expect 0 update --rate 1234
    expect 0 update
    holds '.workloads[0].action == "kept"'
    expect 0 update --rate 2000
    holds '.workloads[0].action == "stored"'
    rm -r baselines
    expect 0 update --event page-faults
    expect 0 update --force
    expect 0 ls baselines/app
    never_says cpu-clock
}

test_a_damaged_baseline_is_replaced_only_by_force() {
    accepted
    sed -i '3i <<<<<<< HEAD' baselines/app/*.json
    expect 2 check
    says baselines/app/
    expect 2 update
    says --force
    expect 0 update --force
    expect 0 check
}

test_a_saved_result_is_accepted() {
    accepted
    turn lookup 100
    expect 1 check --report result.json
    expect 0 update --from result.json
    holds '.workloads[0].action == "stored"'
    expect 0 check
    rm -r baselines
    expect 0 update app --from - <result.json
    expect 0 update --from <(cat result.json)
    expect 0 update app --from - < <(cat result.json)
    expect 0 update app --from <(head -c 2 result.json; sleep 0.2; tail -c +3 result.json)
    mkfifo pipe
    cat result.json >pipe &
    expect 0 update app --from pipe
    holds '.workloads[0].action == "kept"'
    define app '{env: {SIZE: "large"}}'
    expect 3 update --from result.json
    says "different work"
    says "hotgate update app"
    head -c 2000 result.json >cut.json
    expect 2 update --from cut.json
    expect 2 update app --from cut.json
}

test_a_failed_run_in_a_saved_result_is_not_accepted() {
    define app '{command: "exit 1"}'
    expect 2 update --report result.json
    expect 3 update --from result.json
    [ ! -e baselines ] || fail "something was stored"
}

run_tests
