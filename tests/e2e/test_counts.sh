#!/bin/bash
# The callgrind sampler: exact counts of instructions.
# shellcheck source=tests/e2e/lib.sh
. "$(dirname "$0")/lib.sh"

needs_valgrind() { command -v valgrind >/dev/null || skip "valgrind is missing"; }

# count COMMAND...: leaves the profile's JSON as the last output.
count() {
    expect 0 hotgate record --sampler callgrind -o out -- "$@"
    expect 0 hotgate show out --format json
}

ring() { cc -O2 -g -I"$REPOSITORY" "$REPOSITORY/workloads/ring-writer/ring.c" "$@"; }

test_a_few_instructions_are_caught_in_one_run() {
    needs_valgrind
    mkdir workloads tmp%p
    export TMPDIR=$PWD/tmp%p
    jq 'del(.build) | .command[0] = "./ring" | .prepare = "echo >>runs"' \
        "$REPOSITORY/workloads/ring-writer.json" >workloads/ring.json
    ring -o ring
    expect 0 hotgate update
    expect 0 hotgate check --format json
    holds '.workloads[0].total | .base == .new'
    ring -o ring -DREGRESSED
    expect 1 hotgate check --format json
    holds '.workloads[0].findings[0] | .symbol == "ring_write" and .via[0] == "main"'
    [ "$(wc -l <runs)" -eq 3 ] || fail "$(wc -l <runs) runs"
    [ "$(echo *) $(ls -A "$TMPDIR")" = 'baselines ring runs tmp%p workloads ' ] ||
        fail "a file was left"
}

test_counts_do_not_depend_on_the_folder() {
    needs_valgrind
    ring -o ring
    count ./ring
    local total
    total=$(jq .total "$OUT")
    mkdir -p a/much/longer/path
    cp ring a/much/longer/path
    cd a/much/longer/path
    count ./ring
    holds ".event == \"instructions\" and .total == $total"
}

test_children_threads_and_execs_count_once() {
    needs_valgrind
    compile offspring offspring
    count ./offspring again
    local once='[.symbols[] | select(.name == "work") | .self] | add' unit
    unit=$(jq "$once" "$OUT")
    count ./offspring
    holds "($once) == 7 * $unit"
}

test_stacks_are_true_ones() {
    needs_valgrind
    compile phases phases
    expect 0 hotgate ab --sampler callgrind --focus measured './phases 1 2 0' './phases 9 2 0' \
        --format json
    holds '.workloads[0].total | .base == .new and .new > 1e6'
}

test_a_stripped_program_is_one_line_with_advice() {
    needs_valgrind
    ring -o ring -s
    count ./ring
    holds '.symbols[0] | .name == "[ring]" and .share > 90'
    expect 0 hotgate show out
    says 'ring is stripped'
}

test_what_cannot_be_counted_is_refused() {
    expect 2 env PATH=/nowhere "$HOTGATE" record --sampler callgrind -o out -- /bin/true
    says 'install valgrind'
    needs_valgrind
    expect 2 hotgate record --sampler callgrind --event cycles -o out -- true
    says 'only instructions'
    expect 2 hotgate record --sampler callgrind -o out --pid $$ --time 1
    says 'cannot attach'
    expect 2 hotgate record --sampler callgrind -o out -- \
        sh -c 'sh -c ": >up; while :; do :; done" & until [ -e up ]; do sleep 0.1; done'
    says 'killed before'
    [ ! -e out ] || fail "a profile was written"
}

run_tests
