#!/usr/bin/env bash
# The text readers against what the tools themselves print.
# shellcheck source=tests/e2e/lib.sh
. "$(dirname "$0")/lib.sh"

test_perf_script_with_any_fields() {
    command -v perf >/dev/null || skip "perf is not installed"
    compile app parked -fno-omit-frame-pointer
    perf record -q --no-bpf-event -N -e cpu-clock:u -F 999 -g -o data ./app spin 2>/dev/null ||
        skip "perf may not record here"
    local samples fields
    samples=$(perf script -i data -G -F ip,sym | grep -cw spin)
    for fields in +pid ip,sym comm,ip,sym,dso tid,event,ip,sym time,ip,sym,symoff; do
        perf script -i data -F "$fields" >chains.txt
        perf script -i data -G -F "$fields" | gzip >flat.gz
        for file in chains.txt flat.gz; do
            expect 0 hotgate show - --format json <"$file"
            holds "(.symbols[0].share * .samples / 100 | round) == $samples"
            holds '.symbols[0].name == "spin"'
        done
    done
}

test_gdb_threads() {
    command -v gdb >/dev/null || skip "gdb is not installed"
    compile app parked
    local gdb=(gdb -q -nx -batch -iex 'set debuginfod enabled off' -ex run)
    "${gdb[@]}" -ex 'thread apply all bt' ./app >plain.txt 2>&1 || true
    grep -q '^#1 ' plain.txt || skip "gdb may not trace here"
    "${gdb[@]}" -ex 'set width 50' -ex 'thread apply all bt full' ./app >wrapped.txt 2>&1
    for file in plain.txt wrapped.txt; do
        expect 0 hotgate show "$file" --format json
        holds '.total == 4 and (.symbols[] | select(.name == "park").inclusive) == 3'
    done
}

test_missing_file() {
    expect 2 hotgate show absent.txt
    says "absent.txt: cannot be opened"
}

run_tests
