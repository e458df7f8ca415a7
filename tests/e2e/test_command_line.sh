#!/usr/bin/env bash
# shellcheck source=tests/e2e/lib.sh
. "$(dirname "$0")/lib.sh"

test_add_writes_a_workload_and_never_overwrites_one() {
    expect 0 hotgate add parse --build make --tolerance floor=0.7% -- ./parser --help 'two words'
    says 'hotgate update parse'
    expect 2 hotgate add parse -- other
    says --force
    expect 0 cat workloads/parse.json
    holds '. == {command: ["./parser", "--help", "two words"], build: "make", tolerance: {floor: "0.7%"}}'
    expect 0 hotgate add parse --force -- 'pack < in | wc'
    expect 0 cat workloads/parse.json
    holds '. == {command: "pack < in | wc"}'
}

test_add_says_that_a_size_needs_scale() {
    expect 0 hotgate add grow -- ./grow '{N}'
    says '"scale"'
    # shellcheck disable=SC2016
    expect 0 hotgate add shell -- './grow ${N}'
    never_says scale
}

test_a_format_that_the_command_lacks_is_refused() {
    expect 2 hotgate log parse --format markdown
    says 'use one of: text, json'
    expect 2 hotgate doctor --format jsno
    says "did you mean 'json'"
}

test_add_from_a_subfolder() {
    mkdir -p workloads "sub/café x"
    expect 0 hotgate add tool -C "sub/café x" --build 'touch built' -- ./tool
    expect 0 cat workloads/tool.json
    holds '.directory == "sub/café x"'
    sh -c "$(jq -r .build workloads/tool.json)"
    [ -e "sub/café x/built" ] || fail "the build ran elsewhere"
}

test_add_refuses_bad_input_and_writes_nothing() {
    expect 2 hotgate add ../escape -- true
    says 'cannot name a workload'
    expect 2 hotgate add idle
    says 'no command'
    expect 2 hotgate add bytes -- echo $'\xff'
    says UTF-8
    expect 2 hotgate -C missing add x -- true
    says missing
    expect 2 hotgate $'\e[2J'
    never_says $'\e'
    [ -z "$(ls -A)" ] || fail "left: $(ls -A)"
}

test_a_failed_write_keeps_the_old_file() {
    expect 0 hotgate add x -- old
    (
        ulimit -f 1
        expect 2 hotgate add x --force -- new "$(printf %4000s x)"
    )
    says 'cannot write workloads/x.json'
    grep -q old workloads/x.json || fail "the file was lost"
    [ "$(ls -A workloads)" = x.json ] || fail "left: $(ls -A workloads)"
}

test_lost_output_is_an_error() {
    local status=0 reader writer
    hotgate --version >/dev/full 2>"$ERR" || status=$?
    [ "$status" -eq 2 ] || fail "exit $status on a full disk"
    mkfifo pipe
    exec {reader}<>pipe
    exec {writer}>pipe {reader}<&-
    status=0
    hotgate --help 1>&"$writer" 2>"$ERR" || status=$?
    [ "$status" -eq 2 ] || fail "exit $status on a closed pipe"
    grep -q 'cannot write to standard output' "$ERR" || fail "no message"
}

test_an_interruption_kills_by_its_signal() {
    mkfifo started
    expect 0 python3 -c 'import signal, subprocess, sys
child = subprocess.Popen([sys.argv[1], "record", "-o", "p", "--", "sh", "-c", "echo >started; sleep 60"])
open("started").read()
child.terminate()
sys.exit(child.wait() != -signal.SIGTERM)' "$HOTGATE"
}

test_what_add_writes_fits_the_schema() {
    python3 -c 'import jsonschema' 2>/dev/null || skip "python3-jsonschema is missing"
    expect 0 hotgate add x --build make --focus f --process p --thread t --rate 9 --event wall \
        --sampler perf --tolerance total=1%,memory=0.5% -- true
    expect 0 python3 -c 'import json, jsonschema, sys
schema, *files = (json.load(open(path)) for path in sys.argv[1:])
for file in files: jsonschema.validate(file, schema)' \
        "$REPOSITORY/docs/schemas/workload.schema.json" workloads/x.json "$REPOSITORY"/workloads/*.json
}

test_help_and_manuals_cover_every_command_and_option() {
    local command option
    for command in $(hotgate --complete ''); do
        expect 0 hotgate "$command" --help
        says "  hotgate $command"
        grep -q "^\.B $command\\b" "$REPOSITORY/docs/hotgate.1" || fail "the man page lacks $command"
        grep -q "^| \`$command\\b" "$REPOSITORY/docs/commands.md" || fail "commands.md lacks $command"
        for option in $(hotgate --complete "$command" --); do
            says "$option"
            grep -qF -- "${option//-/\\-}" "$REPOSITORY/docs/hotgate.1" || fail "the man page lacks $option"
            grep -E "^\|[^|]*$option\\b" "$REPOSITORY/docs/commands.md" | cut -d'|' -f3 |
                grep -qwE "$command|all" || fail "commands.md lacks $command $option"
        done
    done
}

test_bash_completion() {
    # shellcheck source=ci/completion/hotgate.bash
    . "$REPOSITORY/ci/completion/hotgate.bash"
    offers() {
        COMP_WORDS=(hotgate "${@:2}") COMP_CWORD=$(($# - 1))
        _hotgate "$HOTGATE"
        [ "${COMPREPLY[*]}" = "$1" ] || fail "offered '${COMPREPLY[*]}' for: ${*:2}"
    }
    mkdir -p project/workloads
    touch "project/workloads/"{'a b;c',other}.json
    offers add ad
    offers '--focus --force' add --fo
    offers '' add x -- --fo
    offers markdown report --format m
    offers 'a\ b\;c' -C project check a
}

test_zsh_completion() {
    command -v zsh >/dev/null || skip "zsh is missing"
    # shellcheck disable=SC2016
    expect 0 zsh -fc 'compadd() { print -l ${(P)2} }; words=($1 report --format ""); CURRENT=4
        . $2' zsh "$HOTGATE" "$REPOSITORY/ci/completion/_hotgate"
    says markdown
}

run_tests
