#!/bin/bash
# The ptrace sampler, where perf events are refused: what it sees, and what a workload must not.
# shellcheck disable=SC2016  # the quoted scripts are for the workload's shell
# shellcheck source=tests/e2e/lib.sh
. "$(dirname "$0")/lib.sh"

for program in refusing sampled touchy; do
    compile "$SCRATCH/$program" "$program" -D_GNU_SOURCE
done
cp "$HOTGATE" "$SCRATCH/hotgate"
chmod a+x "$SCRATCH"
PATH=$SCRATCH:$PATH
refusing perf true 2>"$ERR" || skip "no seccomp filters: $(cat "$ERR")"
can_sample --sampler ptrace

AS_USER=()
[ "$(id -u)" -ne 0 ] || AS_USER=(setpriv --reuid=65534 --regid=65534 --clear-groups)

# As an ordinary user who may not use perf events.
confined() {
    chmod a+rwx .
    refusing perf "${AS_USER[@]}" "$SCRATCH/hotgate" "$@"
}

profile() {
    expect 0 confined record -o out "$@"
    expect 0 hotgate show out --format json
}

may_attach() {
    [ "$(id -u)" -eq 0 ] || ! grep -qs '[1-3]' /proc/sys/kernel/yama/ptrace_scope ||
        skip "kernel.yama.ptrace_scope forbids attaching"
}

is_traced() { grep -qs '^TracerPid:.[1-9]' "/proc/$1/status"; }

test_auto_falls_back_in_one_line() {
    expect 0 confined record -o out --runs 2 -- true
    [ "$(grep -c 'using the ptrace sampler.*docker run --cap-add' "$ERR")" -eq 1 ] || fail "no line"
    expect 2 confined record -o out --event page-faults -- true
    says 'cannot sample page-faults'
    LSAN_OPTIONS=detect_leaks=0 expect 2 refusing both "$HOTGATE" record -o out -- true
    says 'perf events are refused'
    says 'ptrace is refused'
}

test_threads_and_children_add_up_to_the_cpu_time() {
    profile -- sh -c 'sampled threads 60; sampled deep 60; sampled unwaited 60'
    holds '.unit == "nanoseconds" and .total >= 230e6 and .total < 400e6'
    share share spin 60
    share inclusive_share worker 25
    share inclusive_share descend 10
    share inclusive_share main 25
}

test_system_time_goes_to_the_call_on_a_single_cpu() {
    taskset -pc "$(awk '/^Cpus_allowed_list/ { print $2 + 0 }' /proc/self/status)" "$BASHPID" >/dev/null
    profile -- sh -c 'sampled kernel 100 & sampled spin 100; wait'
    share inclusive_share read_zeros 25
    share share spin 25
}

test_a_library_that_is_loaded_late() {
    compile library.so sampled -shared -fPIC -Dmain=library_main
    compile loader loader -ldl
    profile -- ./loader ./library.so spin 80
    share inclusive_share library_main 70
    share inclusive_share main 70
}

test_a_sleep_is_waiting_and_no_cpu_time() {
    profile --event wall -- sleep 0.3
    holds '.total > 250e6 and (.symbols[0].name | test("nanosleep"))'
}

test_a_check_blames_the_function() {
    expect 1 confined ab --runs 8 --format json 'sampled spin 20' 'sampled deep 100'
    holds '.workloads[0].findings[0] | .symbol == "spin" and .via[0] == "descend"'
}

test_the_workload_notices_nothing() {
    for case in sleeps transfers ignored signals stops exec; do
        expect 0 confined record -o out --rate 10000 -- touchy "$case"
    done
}

test_the_exit_status_gets_through() {
    expect 2 confined record -o out -- sh -c 'exit 7'
    says 'exited with status 7'
    never_says 'uses ptrace'
    expect 2 confined record -o out -- sh -c 'kill -TRAP $$'
    says SIGTRAP
}

test_a_setuid_program_is_refused() {
    [ "$(id -u)" -eq 0 ] || skip "needs root to make one"
    cp "$(command -v id)" privileged
    chmod u+s privileged
    [ "$("${AS_USER[@]}" ./privileged -u)" -eq 0 ] || skip "setuid has no effect here"
    expect 2 confined record -o out -- sh -c './privileged; true'
    says 'privileged is setuid'
}

test_leak_sanitizer_is_explained() {
    compile checked sampled -fsanitize=address 2>/dev/null || skip "no AddressSanitizer"
    expect 2 confined record -o out -- ./checked spin 1
    says 'LSAN_OPTIONS=detect_leaks=0'
    expect 0 confined record -o out -- env LSAN_OPTIONS=detect_leaks=0 ./checked spin 1
}

test_a_workload_that_traces_is_explained() {
    echo '#include <sys/ptrace.h>
        int main(void) { return ptrace(PTRACE_TRACEME, 0, 0, 0) != 0; }' | cc -x c -o debugger -
    expect 2 confined record -o out -- ./debugger
    says 'debugger uses ptrace'
}

test_nothing_is_left_stopped() {
    local script='sampled threads 60000 & echo $! >id; mv id busy; echo $$ >stopped; kill -STOP $$'
    for signal in INT KILL; do
        rm -f busy stopped
        refusing perf "$HOTGATE" record -o out -- sh -c "$script" 2>"$ERR" &
        await test -s stopped
        kill -"$signal" $!
        ! wait $! 2>/dev/null || fail "success after SIG$signal"
        await is_gone busy
        await is_gone stopped
    done
    mkdir workloads
    jq -n --arg script "$script" '{command: $script, timeout: 0.5}' >workloads/stuck.json
    expect 2 refusing perf "$HOTGATE" update
    says 'timed out'
    is_gone busy || fail "a process is left"
}

test_a_running_process_is_watched_and_set_free() {
    may_attach
    sampled threads 60000 &
    watched=$!
    trap 'kill "$watched"' EXIT
    expect 0 refusing perf "$HOTGATE" record -o out --pid "$watched" --time 0.3
    expect 0 hotgate show out --format json
    share inclusive_share worker 70
    refusing perf "$HOTGATE" record -o out --pid "$watched" 2>"$ERR" &
    await is_traced "$watched"
    kill -KILL $!
    wait $! 2>/dev/null || true
    ! grep -E '^(State:.[tTZ]|TracerPid:.[1-9])' /proc/"$watched"/task/*/status || fail "not free"
    expect 2 confined record -o none --pid 2147483647 --time 1
    says 'no running process'
}

test_a_running_process_notices_nothing() {
    may_attach
    touchy sleeps 300 &
    for _ in 1 2 3; do
        refusing perf "$HOTGATE" record -o out --pid $! --time 0.1 2>"$ERR" ||
            says 'no running process'
    done
    wait $! || fail "it noticed"
}

run_tests
