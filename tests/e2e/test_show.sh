#!/usr/bin/env bash
# shellcheck source=tests/e2e/lib.sh
. "$(dirname "$0")/lib.sh"

write_stacks() { printf 'main;scan;walk 60\nmain;walk;walk 20\nmain;scan 19.5\nmain 0.5\n' >app.txt; }

test_json() {
    write_stacks
    expect 0 hotgate show app.txt --format json
    holds '.total == 100 and .runs == 1 and (.damaged | not)'
    holds '[.symbols[] | [.name, .self, .inclusive]] ==
        [["walk", 80, 80], ["scan", 19.5, 79.5], ["main", 0.5, 100]]'
    holds '[.symbols[0].callers[] | [.name, .share, .inclusive_share]] ==
        [["scan", 60, 60], ["walk", 20, 20], ["main", 0, 20]]'
    expect 0 hotgate show app.txt --format json --symbol scan
    holds '[.symbols[].callees[].name] == ["walk"]'
    expect 0 hotgate show app.txt --format json --focus scan --inclusive --top 1
    holds '.total == 79.5 and [.symbols[].name] == ["scan"]'
}

test_text() {
    write_stacks
    expect 0 hotgate show app.txt --top 1
    says '80.00%'
    says 'and 2 more, together 20%'
    expect 0 hotgate show - --symbol 'sc*' <app.txt
    says 'Callers of scan'
    says 'Callees of scan'
    expect 0 hotgate show app.txt --format markdown
    says '| 80.00% |'
}

test_groups() {
    printf '# Overhead  Command  Shared Object  Symbol\n' >report.txt
    printf '  %s%%  %s  %s  [.] %s\n' 50.00 cc libz.so f 30.00 ld libz.so g 20.00 cc cc h >>report.txt
    expect 0 hotgate show report.txt --by object --format json
    holds '[.groups[] | [.name, .share]] == [["libz.so", 80], ["cc", 20]]'
    expect 0 hotgate show report.txt --by command --format json
    holds '[.groups[] | [.name, .share]] == [["cc", 70], ["ld", 30]]'
    expect 0 hotgate show report.txt --process ld --format json
    holds '[.symbols[].name] == ["g"]'
}

test_exports_round_trip() {
    write_stacks
    local shares='[.symbols[] | [.name, .share, .inclusive_share]]' file
    for file in out.folded out.pb.gz; do
        expect 0 hotgate show app.txt -o "$file"
        expect 0 hotgate show "$file" --format json
        holds "$shares == $(hotgate show app.txt --format json | jq -c "$shares")"
    done
    ! grep -qvE ' [0-9]+$' out.folded || fail "speedscope would drop a line"
    expect 0 hotgate show app.txt --format html
    says '<html'
}

test_mistakes() {
    write_stacks
    expect 2 hotgate show app.txt --symbol WAL
    says 'similar names: walk'
    expect 2 hotgate show app.txt --thread none
    says 'passes the filters'
    expect 2 hotgate show app.txt --by colour
    says 'object, command or thread'
    expect 2 hotgate show app.txt --waiting
    says 'records no waiting'
    expect 2 hotgate show app.txt -o ./app.txt
    grep -q 'main 0.5' app.txt || fail "the profile was overwritten"
}

test_agrees_with_callgrind() {
    command -v callgrind_annotate >/dev/null || skip "valgrind is not installed"
    compile app two_paths -O0 -gdwarf-4
    valgrind -q --tool=callgrind --dump-instr=yes --callgrind-out-file=out ./app 100000
    local self
    self=$(callgrind_annotate --auto=no out | awk '/:leaf / { gsub(",", "", $1); print $1 }')
    expect 0 hotgate show out --format json
    holds ".exact and (.damaged | not) and .symbols[0].self == $self"
    holds '.symbols[0].callers | [.[].name] == ["heavy", "light"] and
        (.[0].share / .[1].share * 100 | round) == 300'
}

test_layouts_of_perf_report_agree() {
    compile app two_paths -O0 -fno-omit-frame-pointer
    perf record -q -e cpu-clock:u -g -o data ./app 20000000 2>/dev/null || skip "perf cannot record"
    local graph share
    share=$(perf report -i data --stdio --no-children -g none | awk '/ leaf$/ { print $1 + 0 }')
    for graph in graph,caller fractal,callee flat,callee folded,caller; do
        perf report -i data --stdio -g "$graph" >children.txt
        perf report -i data --stdio -g "$graph" --no-children -n >self.txt
        for file in children.txt self.txt; do
            expect 0 hotgate show "$file" --format json
            holds "(.damaged | not) and (.symbols[0].share - $share | fabs) < 0.01"
            holds '.symbols[0].callers | [.[].name] | index("heavy") and index("light")'
        done
    done
}

run_tests
