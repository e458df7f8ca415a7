#!/bin/bash
# `ab` names a planted function, and its caller, in programs of other languages.
# shellcheck source=tests/e2e/lib.sh
. "$(dirname "$0")/lib.sh"
SOURCES=$REPOSITORY/tests/programs/languages

needs() { "$@" >/dev/null 2>&1 || skip "$1 is missing"; }

# blames COMMAND SYMBOL CALLER: the two are regular expressions.
blames() {
    expect 1 hotgate ab "$1 1" "$1 12" --format json
    holds ".workloads[0].findings[0] | (.symbol | test(\"$2\")) and any(.via[]; test(\"$3\"))"
}

test_cxx() {
    needs g++ --version
    g++ -O2 -g -o planted "$SOURCES/planted.cc"
    blames ./planted '^shop::Basket<unsigned long>::planted' '^shop::caller'
}

test_rust() {
    needs rustc --version
    rustc -O -o planted "$SOURCES/planted.rs"
    blames ./planted '^planted::planted$' '^planted::caller$'
}

test_go() {
    needs go version
    GOCACHE=$PWD/cache go build -o planted "$SOURCES/planted.go"
    blames ./planted '^main.planted$' '^main.caller$'
}

test_node() {
    needs node --version
    trap 'sed "s|.*|/tmp/perf-&.map|" pids | xargs rm -f' EXIT
    cp "$SOURCES/planted.js" .
    blames 'node --perf-basic-prof --interpreted-frames-native-stack planted.js' \
        '^planted.planted.js.$' '^caller.planted.js.$'
}

test_google_benchmark() {
    needs g++ --version
    pkg-config --exists benchmark || skip "libbenchmark-dev is missing"
    g++ -O2 -g -o bench "$SOURCES/benchmark.cc" -lbenchmark -pthread
    mkdir workloads
    cat >workloads/mix.json <<'END'
{
  "command": ["./bench", "--benchmark_filter=^BM_mix$", "--benchmark_min_time=0.002",
              "--benchmark_repetitions=50", "--benchmark_format=json"],
  "focus": "BM_mix",
  "operations": "\"iterations\": (\\d+)"
}
END
    UNITS=1 expect 0 hotgate update --time 1
    UNITS=6 expect 1 hotgate check --format json
    holds '.workloads[0] | .total.change > 150 and (.findings[0].symbol | test("^planted"))'
}

run_tests
