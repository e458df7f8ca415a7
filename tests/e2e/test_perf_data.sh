#!/usr/bin/env bash
# Fresh recordings of perf, read as perf itself reads them.
# shellcheck source=tests/e2e/lib.sh
. "$(dirname "$0")/lib.sh"

perf_record() {
    perf record -q --no-bpf-event --no-buildid-cache -e cpu-clock:u -c 1000000 "$@" ./program
}

prepare() {
    command -v perf >/dev/null || skip "needs perf"
    compile program call_chain "$@"
    perf_record -o plain.data 2>/dev/null || skip "perf may not record here"
}

agrees_with_perf() {
    local samples own
    samples=$(perf script -i "$1" -G -F ip | wc -l)
    own=$(perf script -i "$1" -G -F ip,sym | grep -c ' inner$')
    expect 0 hotgate show "$1" --format json
    holds ".samples == $samples and .total == $samples * 1000000 and .unit == \"nanoseconds\""
    holds ".symbols[0] | .name == \"inner\" and .self == $own * 1000000"
}

has_callers() {
    holds '.symbols[0].callers[0].name == "outer"'
    holds '.symbols[] | select(.name == "main") | .inclusive_share > 80'
}

test_samples_without_stacks() {
    prepare
    agrees_with_perf plain.data
}

test_frame_pointers() {
    prepare -fno-omit-frame-pointer
    perf_record -o chains.data -g
    agrees_with_perf chains.data
    has_callers
}

test_copied_stacks_in_every_container() {
    prepare -fomit-frame-pointer
    perf_record -o stacks.data --call-graph dwarf
    agrees_with_perf stacks.data
    has_callers
    cp "$OUT" plain.json
    gzip -c stacks.data | hotgate show - --format json | cmp - plain.json

    perf_record -o - --call-graph dwarf >piped.data
    expect 0 hotgate show piped.data --format json
    has_callers
    if perf_record -o packed.data --call-graph dwarf -z 2>/dev/null; then
        expect 0 hotgate show packed.data --format json
        has_callers
    fi
}

test_a_rebuilt_program_lends_no_names() {
    prepare
    compile program call_chain -O0
    expect 0 hotgate show plain.data --format json
    holds '.symbols[0].name == "[program]"'
    expect 0 hotgate show plain.data
    says "is not the build that was profiled"
}

test_a_cut_file_says_so() {
    prepare
    head -c 5000 plain.data >cut.data
    hotgate show cut.data >"$OUT" 2>"$ERR" || true
    says "cut off"
}

run_tests
