#!/usr/bin/env bash
# Input past a limit is refused, in bounded time and memory. Much of it never ends.
# shellcheck source=tests/e2e/lib.sh
. "$(dirname "$0")/lib.sh"

# refused MEBIBYTES TEXT ARGUMENT...: hotgate refuses, saying so, within that much address space.
# ASan reserves terabytes of it, so there only the time is capped.
refused() {
    local cap=(prlimit --as=$(($1 << 20)))
    ! grep -qa __asan_init "$HOTGATE" || cap=()
    expect 2 timeout 120 "${cap[@]}" "$HOTGATE" "${@:3}"
    says "$2"
}

# repeat TEXT COUNT
repeat() { yes "$1" | head -n "$2" | tr -d '\n'; }

test_a_line() {
    refused 400 "line 3 exceeds the limit of 64 MiB" show <(
        printf 'a;b 1\na;c 1\n'
        tr '\0' x </dev/zero
    )
}

# Each would take hours if its line were searched again at every word.
test_long_lines_below_the_limit() {
    expect 0 timeout 120 "$HOTGATE" show <(echo '#0  0x01 in f () at a.c:1' && repeat '\"' 2000000)
    expect 0 timeout 120 "$HOTGATE" show <(
        printf '# Overhead Symbol # ........ ...... # 100.00%% [.] f | ---f('
        repeat 'a, ' 2000000
        repeat ' --' 3000000
        printf ' # tip'
        repeat ' 1%' 3000000
    )
}

test_a_stack() {
    local limit="limit of 1000000 frames"
    refused 200 "$limit" show <(repeat 'f;' 2000000 && echo 'g 1')
    refused 200 "$limit" show <(echo 'app 1 5.1: cycles:' && yes $'\t  1130 add+0x10 (/bin/app)')
    refused 200 "$limit" show <(printf ' 0x1 : f+0x1/0x9 [a]\n3\n' && yes ' 0x1 : f+0x1/0x9 [a]')
    refused 200 "$limit" show <(seq -f '#%.0f  0x01 in f () at a.c:1' 0 inf)

    expect 0 hotgate show <(repeat 'f;' 999999 && echo 'g 1')
}

test_symbols() {
    refused 1500 "limit of 4000000 symbols" show <(seq inf | paste -d ';;;; ' - - - - - <(yes 1))
}

# In a report, each branch below a long chain is a deep stack of its own.
test_all_stacks_together() {
    {
        printf '# Overhead  Symbol\n 100.00%%  [.] f\n   ---f\n'
        yes '      g' | head -n 50000
        seq -f '      |--0.001%%--h%.0f' 50000
    } >report
    refused 200 "together exceed the limit of 500000000 frames" show report
}

test_gzip_that_expands_without_measure() {
    (repeat '#' 1000000 && echo) | gzip >comment.gz
    bomb() { echo 'a;b 1' | gzip && yes comment.gz | head -n 2000 | xargs cat 2>/dev/null; }
    bomb >bomb.gz
    refused 200 "limit of 500 times its size" show bomb.gz
    refused 200 "limit of 1 GiB" show <(bomb)
}

test_pprof_that_decodes_to_far_more() {
    repeat $'\x12\x01' 20000000 | tr '\1' '\0' >empty-samples
    refused 2000 "decoded, it exceeds the limit of 1 GiB" show empty-samples
}

test_json_files() {
    mkdir workloads
    echo 'main;f 300' >profile
    truncate -s 1T workloads/big.json
    refused 200 "big.json is larger than the limit of 1 MiB" check big --from profile
    repeat '[' 500000 >workloads/deep.json
    refused 200 "levels of nesting" check deep --from profile

    echo '{"command": "true"}' >workloads/app.json
    expect 0 hotgate update app --from profile
    truncate -s 1T baselines/app/*.json
    refused 200 "larger than the limit of 16 MiB" check app --from profile

    refused 1000 "larger than the limit of 256 MiB" report <(
        echo '{"format": "hotgate-result", "notes": ['
        yes '"note",'
    )
}

run_tests
