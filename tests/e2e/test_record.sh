#!/bin/bash
# `record`: what the perf sampler sees, and what becomes of a command's processes.
# shellcheck disable=SC2016  # the quoted scripts are for the workload's shell
# shellcheck source=tests/e2e/lib.sh
. "$(dirname "$0")/lib.sh"

compile "$SCRATCH/sampled" sampled

needs_perf() { can_sample --sampler perf; }

# profile ARGUMENT...: records, and leaves the profile's JSON as the last output.
profile() {
    expect 0 hotgate record -o out "$@"
    expect 0 hotgate show out --format json
}

# Leaves a grandchild in a session of its own, with its id in the file `daemon`.
DAEMON='(setsid sh -c "echo \$\$ >id; mv id daemon; exec sleep 60" &); until [ -e daemon ]; do sleep 0.01; done'

test_threads_and_children_add_up_to_the_cpu_time() {
    needs_perf
    profile -- sh -c '"$0" threads 60; "$0" spin 60' "$SCRATCH/sampled"
    holds '.unit == "nanoseconds" and .total >= 178e6 and .total < 300e6'
    share share spin 70
    share inclusive_share worker 40
    share inclusive_share main 15
}

test_a_child_that_nobody_waits_for_counts() {
    needs_perf
    profile -- "$SCRATCH/sampled" unwaited 60
    holds '.total >= 55e6'
}

test_stack_copies_grow_to_hold_deep_stacks() {
    needs_perf
    [ "$(id -u)" -eq 0 ] || skip "large rings need root"
    profile --runs 2 --rate 500 -- "$SCRATCH/sampled" deep 60
    share inclusive_share main 80
}

test_an_ordinary_user_sees_kernel_time_as_a_line() {
    needs_perf
    [ "$(cat /proc/sys/kernel/perf_event_paranoid)" -eq 2 ] || skip "needs perf_event_paranoid 2"
    local as_user=()
    if [ "$(id -u)" -eq 0 ]; then
        as_user=(setpriv --reuid=65534 --regid=65534 --clear-groups)
        chmod a+x "$SCRATCH" && chmod a+rwx .
    fi
    cp "$HOTGATE" hotgate
    ulimit -l 64
    expect 0 "${as_user[@]}" ./hotgate record --sampler perf --rate 1000 -o out -- \
        sh -c '"$0" kernel 80; "$0" spin 80' "$SCRATCH/sampled"
    expect 0 hotgate show out --format json
    holds '.total >= 158e6'
    share share '[kernel, not sampled]' 25
    share share spin 10
}

test_page_faults_are_counted() {
    can_sample --event page-faults
    profile --event page-faults -- "$SCRATCH/sampled" faults 0
    holds '.unit == "count" and .total >= 20000 and .total < 21000'
    share share touch_pages 90
}

test_a_hardware_event_works_or_is_refused_clearly() {
    needs_perf
    if hotgate record --event cycles -o out -- "$SCRATCH/sampled" spin 30 2>"$ERR"; then
        expect 0 hotgate show out --format json
        share share spin 50
    else
        grep -q 'no such hardware counter' "$ERR" || fail "$(cat "$ERR")"
    fi
    expect 2 hotgate record --event cycels -o out -- true
    says 'choose from cpu-clock'
}

test_a_running_process_is_watched_and_left_running() {
    needs_perf
    "$SCRATCH/sampled" threads 20000 &
    watched=$!
    trap 'kill "$watched"' EXIT
    profile --pid "$watched" --time 0.3
    share inclusive_share worker 70
    kill -0 "$watched"
    expect 2 hotgate record -o out --pid 2147483647 --time 1
    says 'no running process'
}

test_runs_once_unless_asked() {
    can_sample
    expect 0 hotgate record -o out -- sh -c 'echo >>once; echo noise'
    says 'Wrote out: 1 run of'
    never_says noise
    expect 0 hotgate record -o out --runs 3 -- sh -c 'echo >>thrice'
    says '3 runs'
    [ "$(wc -l <once) $(wc -l <thrice)" = '1 4' ] || fail "wrong numbers of runs"
}

test_a_command_starts_clean() {
    can_sample
    trap '' USR1
    echo typed | expect 0 hotgate record -o out -- sh -c 'cat >input; exec ls /proc/self/fd >open' 7</dev/null
    [ ! -s input ] || fail "it read our standard input"
    [ "$(xargs <open)" = '0 1 2 3' ] || fail "descriptors: $(xargs <open)"
    expect 0 hotgate record -o out -- cp /proc/self/status status
    [ "$(grep -cE '^Sig(Blk|Ign):.0+$' status)" -eq 2 ] || fail "$(grep ^Sig status)"
}

test_failures_are_explained_and_keep_the_old_file() {
    can_sample
    echo old >out
    expect 2 hotgate record -o out -- sh -c 'yes | head -c 30000000; echo last $((1 + 1)); exit 7'
    says 'exited with status 7'
    says 'last 2'
    [ "$(wc -c <"$ERR")" -lt 5000 ] || fail "too much output"
    expect 2 hotgate record -o out -- sh -c 'kill -SEGV $$'
    says SIGSEGV
    expect 2 hotgate record -o out -- no-such-program
    says 'command not found'
    expect 2 hotgate record -o out --runs 9 -- sh -c 'echo >>runs; [ "$(wc -l <runs)" -lt 5 ]'
    [ "$(cat out)" = old ] || fail "the file changed"
}

test_an_unwritable_file_is_found_first() {
    expect 2 hotgate record -o missing/out -- touch ran
    says 'cannot write missing/out'
    mkfifo pipe
    expect 2 hotgate record -o pipe -- touch ran
    [ ! -e ran ] || fail "the command ran"
}

test_a_daemon_ends_with_its_run() {
    can_sample
    expect 0 hotgate record -o out -- sh -c "$DAEMON"
    is_gone daemon || fail "the daemon lives"
}

test_a_signal_ends_the_whole_tree() {
    can_sample
    for signal in INT TERM KILL; do
        rm -f daemon
        "$HOTGATE" record -o out -- sh -c "$DAEMON; sleep 60" 2>"$ERR" &
        await test -e daemon
        kill -"$signal" $!
        ! wait $! 2>/dev/null || fail "success after SIG$signal"
        await is_gone daemon
    done
    [ "$(echo out*)" = 'out*' ] || fail "a file was left"
}

test_a_signal_ends_a_blocked_read() {
    mkdir workloads
    echo '{"command": ["true"]}' >workloads/piped.json
    mkfifo pipe
    exec 7<>pipe
    expect 124 timeout --kill-after 20 0.5 "$HOTGATE" update piped --from - <pipe
}

test_a_pid_namespace_with_the_outer_proc() {
    needs_perf
    unshare --pid --fork true 2>/dev/null || skip "cannot make a PID namespace"
    expect 0 unshare --pid --fork "$HOTGATE" record -o out --runs 2 -- \
        sh -c "if [ -e daemon ]; then ! kill -0 \$(cat daemon); else $DAEMON; fi"
}

run_tests
