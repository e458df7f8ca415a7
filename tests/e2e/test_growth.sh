#!/usr/bin/env bash
# Workloads with `scale`.
# shellcheck source=tests/e2e/lib.sh
. "$(dirname "$0")/lib.sh"

# project [KEYS]: wide tolerances leave growth as the only way to fail.
project() {
    mkdir -p workloads
    cat >workloads/grow.json <<EOF
{"command": ["./growing", "{N}"], "scale": {"N": [2000, 4000, 8000, 16000]},
 "tolerance": {"total": "900%", "symbol": "900%", "memory": "900%"} ${1:+, $1}}
EOF
}

is_the_blow_up() {
    holds '[.workloads[0].findings[] | select(.kind == "regression")] | length == 1 and
        (.[0] | .metric == "growth" and .symbol == "scan" and .new > 1.6 and .via[0] == "lookup")'
}

test_a_rising_exponent_fails_against_any_machine() {
    project
    compile growing growing
    expect 0 hotgate update --runs 15
    local stored=(baselines/grow/*.json)
    jq -e '.smaller | length == 3' "${stored[0]}" >/dev/null || fail "the sizes are not stored"
    compile growing growing -DSQUARE
    expect 1 hotgate check --runs 15 --format json --report saved.json
    is_the_blow_up
    expect 1 hotgate report saved.json --report page.html
    says "steeper"
    says "at N = 16,000"
    grep -q '"plots":\[{"name":"scan"' page.html || fail "the page has no plot of scan"

    mv "${stored[0]}" baselines/grow/another.json
    expect 1 hotgate check --runs 15 --format json
    is_the_blow_up
}

test_against_a_commit() {
    project '"build": "cc -O2 -g -o growing growing.c"'
    cp "$REPOSITORY/tests/programs/growing.c" .
    git init -q && git add . && git commit -qm linear
    sed -i '1i #define SQUARE' growing.c
    expect 1 hotgate check --against HEAD --runs 15 --format json
    is_the_blow_up
}

test_a_bound_needs_no_baseline() {
    project '"symbols": {"scan": {"max_exponent": 1.4}}'
    compile growing growing
    expect 0 hotgate check --runs 15
    says "no cost was compared"
    compile growing growing -DSQUARE
    expect 1 hotgate check --runs 15 --format json --report page.html
    is_the_blow_up
    says "raise \`max_exponent\`"
}

test_every_step_gets_its_size() {
    mkdir workloads
    cat >workloads/steps.json <<'EOF'
{"setup": "echo {N} >in-{N}", "prepare": "echo {N} >prepared", "teardown": "rm in-{N}",
 "env": {"N": "{N}"}, "stdin": "in-{N}", "scale": {"N": [30, 10, 20]},
 "command": "read -r input; read -r ready <prepared; echo {N} ${N} $input $ready >>log"}
EOF
    hotgate update --runs 5 >"$OUT" 2>"$ERR" || [ $? -eq 3 ] || fail "update failed"
    [ "$(sort -u log | xargs)" = "10 10 10 10 20 20 20 20 30 30 30 30" ] || fail "$(sort -u log)"
    [ "$(head -n 15 log | xargs -L 3 | grep 10 | grep 20 | grep -c 30)" -eq 5 ] ||
        fail "a round lacks a size"
    [ -z "$(find . -name 'in-*')" ] || fail "a size was not torn down"
}

run_tests
