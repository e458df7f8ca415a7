#!/usr/bin/env bash
# The report command, the formats, and what GitHub Actions gets.
# shellcheck source=tests/e2e/lib.sh
. "$(dirname "$0")/lib.sh"

SAVED=$REPOSITORY/tests/fixtures/results/version-1.json

# shard INDEX COUNT NAME: a passing result of one workload.
shard() {
    jq --argjson index "$1" --argjson count "$2" --arg name "$3" \
        '.shard = {$index, $count} | .verdict = "pass" |
         .workloads[0] += {$name, verdict: "pass", findings: []}' "$SAVED"
}

# Debian's module serves Debian's interpreter, which may not be first in PATH.
need_jsonschema() {
    for PYTHON in python3 /usr/bin/python3; do
        ! "$PYTHON" -c 'import jsonschema' 2>/dev/null || return 0
    done
    skip "python3-jsonschema is not installed"
}

conforms() {
    "$PYTHON" -W ignore -m jsonschema -i "$1" "$REPOSITORY/docs/schemas/result.schema.json"
}

test_one_result_gives_every_format() {
    expect 1 hotgate report "$SAVED" --report out/r.json --report out/r.md --report out/r.XML \
        --report out/r.html --report out/r.txt
    says "setup_cluster_no_bitmap (alloc.c:141)"
    cmp "$OUT" out/r.txt
    grep -q '^## .* 1 failed' out/r.md
    grep -q '<failure type="regression" message="rb_next' out/r.XML
    grep -q '^<!DOCTYPE html>' out/r.html
    expect 1 hotgate report - --format json <out/r.json
    holds '.workloads[0].findings[0] | .symbol == "rb_next" and .interval == [5400, 7300]'
}

test_mistakes_are_named() {
    expect 2 hotgate report "$SAVED" --format markdwon
    says "markdown"
    expect 2 hotgate report "$SAVED" --report r.pdf
    says "extension names no format"
    touch file
    expect 2 hotgate report "$SAVED" --report file/r.md
    says "Not a directory"
    expect 2 hotgate report absent.json
    says "absent.json: No such file"
    head -c 900 "$SAVED" >cut.json
    expect 2 hotgate report "$SAVED" cut.json
    says "cut off"
}

test_shards_merge_only_when_whole() {
    shard 1 2 a >1.json
    shard 2 2 b >2.json
    expect 0 hotgate report 1.json 2.json
    says "2 passed"
    expect 3 hotgate report 1.json --report merged.json
    says "missing shard 2/2"
    expect 3 hotgate report merged.json
    expect 2 hotgate report 1.json 1.json 2.json
    says "shard 1/2 is repeated"
    expect 1 hotgate report 1.json "$SAVED"
}

test_github_gets_annotations_and_a_summary() {
    git init -q .
    mkdir -p project/src project/workloads
    touch project/src/alloc.c project/src/rbtree.c
    echo "an earlier command's summary" >summary.md
    export GITHUB_ACTIONS=true GITHUB_STEP_SUMMARY=$PWD/summary.md
    expect 1 hotgate -C project report "$SAVED"
    grep -q '^::error file=project/src/alloc.c,line=141,title=.*rb_next' "$OUT" || fail "no annotation"
    grep -q "earlier command" summary.md
    grep -q 'setup_cluster_no_bitmap' summary.md

    jq '.workloads[0].findings[0].via_places[0].touched = false' "$SAVED" >untouched.json
    expect 1 hotgate -C project report ../untouched.json --format json
    holds '.verdict == "regression"'
    grep -q '^::error file=project/src/rbtree.c,line=88,' "$ERR" || fail "no annotation"
}

test_source_comes_only_from_inside_the_project() {
    mkdir -p project/src project/workloads project/.git
    seq -f 'public %g' 200 >project/src/rbtree.c
    seq -f 'secret %g' 200 | tee outside.c >project/.git/config
    ln -s ../../outside.c project/src/link.c
    local file
    for file in src/link.c "$PWD/outside.c" ../outside.c src/../../outside.c .git/config; do
        jq --arg file "$file" '.workloads[0].findings[0].via_places[0].file = $file' "$SAVED" >r.json
        expect 1 hotgate -C project report ../r.json --format html
        says "public 88"
        never_says "secret"
    done
}

test_colour_needs_a_terminal() {
    command -v script >/dev/null || skip "script is not installed"
    local command
    command=$(printf '%q report %q' "$HOTGATE" "$SAVED")
    expect 1 env -u NO_COLOR TERM=xterm script -qec "$command" /dev/null </dev/null
    says $'\033[31m'
    expect 1 env NO_COLOR=1 TERM=xterm script -qec "$command" /dev/null </dev/null
    never_says $'\033'
    expect 1 hotgate report "$SAVED"
    never_says $'\033'
}

test_real_output_conforms_to_the_schema() {
    need_jsonschema
    printf 'main;old 30000\nmain;same 70000\n' >base.folded
    printf 'main;added 900000\nmain;same 70000\n' >new.folded
    expect 1 hotgate diff base.folded new.folded --report diff.json
    conforms diff.json
    shard 1 2 a >1.json
    expect 1 hotgate report 1.json diff.json "$SAVED" --report merged.json
    conforms merged.json
    jq '.workloads[0].findings[0].via = 7' diff.json >wrong.json
    ! conforms wrong.json 2>/dev/null || fail "the schema accepts anything"
}

run_tests
