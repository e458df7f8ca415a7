#!/usr/bin/env bash
# Whatever goes wrong, baselines stay whole and nothing is left behind.
# shellcheck disable=SC2016  # the quoted scripts are for the workload's shell
# shellcheck source=tests/e2e/project.sh
. "$(dirname "$0")/project.sh"

test_a_failing_workload_touches_no_baseline() {
    echo 'exec ./knobs' >run
    accepted '{command: "exec sh run", timeout: 3, teardown: "touch torn-down"}'
    local before script
    before=$(baseline_digest)
    for script in 'exit 7' 'kill -SEGV $$' 'sleep 100' \
        'echo >>count; [ "$(wc -l <count)" -ne 5 ] && ./knobs'; do
        echo "echo last words; $script" >run
        for command in check "update --force"; do
            rm -f count torn-down
            # shellcheck disable=SC2086
            expect 2 $command
            holds '.verdict == "error" and (.workloads[0].message | contains("last words"))'
            [ -e torn-down ] || fail "no teardown after: $script"
        done
    done
    [ "$(baseline_digest)" = "$before" ] || fail "the baseline changed"
}

test_a_failing_step_stores_nothing() {
    for step in build setup prepare teardown; do
        define app "{$step: \"echo last words; exit 1\"}"
        expect 2 update
        says "last words"
        [ ! -e baselines ] || fail "stored though $step failed"
    done
}

test_unruly_workloads_are_measured() {
    define floods '{command: "head -c 3000000 /dev/zero; ./knobs"}'
    define reads '{command: "cat; ./knobs"}'
    define closes '{command: "exec <&- >&- 2>&-; ./knobs"}'
    define "é b" '{prepare: "cp knobs copy", command: "./copy && rm copy"}'
    expect 0 update </dev/zero
    turn lookup 150
    expect 1 check closes "é b"
    holds '[.workloads[].findings[0].symbol] == ["lookup", "lookup"]'
    holds ".workloads[1].next_command == \"hotgate update 'é b'\""
}

test_a_program_that_is_replaced_or_deleted_keeps_its_names() {
    compile other sampled
    echo './a & until [ /proc/$!/exe -ef a ] || [ ! -e /proc/$!/exe ]; do :; done; mv b a; wait' >run
    define replaced '{prepare: "cp knobs a; cp other b", command: "exec sh run"}'
    define deleted '{prepare: "cp knobs c", command: "exec 3<c; rm c; exec /dev/fd/3"}'
    expect 0 update
    turn lookup 300
    expect 1 check
    holds '[.workloads[].findings[0].symbol] == ["lookup", "lookup"]'
}

test_a_closed_pipe_is_no_pass() {
    accepted '{teardown: "touch torn-down"}'
    rm torn-down
    mkfifo pipe
    exec 7<>pipe
    exec 8>pipe 7<&-
    local status=0
    check app >&8 2>&8 || status=$?
    [ "$status" -eq 2 ] || fail "exit $status"
    [ -e torn-down ] || fail "no teardown"
}

test_low_limits_and_one_cpu() {
    accepted
    turn lookup 100
    local cpu
    cpu=$(awk '/^Cpus_allowed_list/ { print $2 + 0 }' /proc/self/status)
    expect 1 prlimit --memlock=65536 --nofile=$((40 + 4 * $(nproc --all))) \
        taskset -c "$cpu" "$HOTGATE" check --runs 10 --format json
    blames lookup
}

# The workload stops hotgate while it works, so that the rings overflow.
test_heavy_loss_is_no_verdict() {
    can_sample --sampler perf
    echo 'if [ -e deaf ]; then kill -STOP "$(cat id)"; fi; ./knobs; kill -CONT "$(cat id)"' >run
    hand_over
    hotgate() {
        as_nobody prlimit --memlock=65536 sh -c 'echo $$ >id; exec ./hotgate "$@"' sh "$@"
    }
    turn parse 50
    define app '{command: "exec sh run", rate: 10000}'
    expect 0 update
    local before units
    before=$(baseline_digest)
    touch deaf
    for units in 1 100; do
        turn lookup "$units"
        expect 3 check
        says "of its samples"
    done
    expect 3 update
    says "of its samples"
    [ "$(baseline_digest)" = "$before" ] || fail "the baseline changed"
}

# No sample reaches from the bottom of ./deep's stack up to main.
test_cut_stacks_under_a_focus_are_no_verdict() {
    can_sample --sampler perf
    compile deep sampled -DFRAME_BYTES=4000
    define app '{command: "./deep spin 10; ./deep $(cat more)", focus: "main", sampler: "perf"}'
    turn more "spin 1"
    expect 0 update
    turn more "deep 50"
    expect 3 check
    says "new side spends much more in stacks that are cut off"
    expect 0 update --force
    turn more "spin 50"
    expect 3 check
    says "base side spends much more"
}

# A baseline from a profile is stored within milliseconds, so that faults meet the write.
imported() {
    define app
    seq 400 | sed 's/.*/main;function_& &/' >profile
    expect 0 update app --from profile
}

is_whole() {
    expect 0 check app --from profile
    [ "$(ls -A baselines/app)" = "$(cd baselines/app && echo *.json)" ] ||
        fail "$(ls -A baselines/app)"
}

# killed_at CALL N: an update that gets SIGKILL as it makes that system call for the Nth time.
killed_at() {
    ! LSAN_OPTIONS=detect_leaks=0 strace -o /dev/null -e inject="?$1:signal=KILL:when=$2" \
        "$HOTGATE" update app --from profile --force >"$OUT"
} 2>"$ERR"

test_an_update_that_is_killed_at_any_step_of_its_write() {
    strace -o /dev/null true || skip "strace does not work here"
    imported
    local call nth kills=0
    for call in flock unlink unlinkat fallocate write fsync rename renameat; do
        for nth in $(seq 9); do
            killed_at "$call" "$nth" || break
            kills=$((kills + 1))
            expect 0 check app --from profile
            expect 0 update app --from profile --force
            is_whole
        done
    done
    [ "$kills" -ge 5 ] || fail "only $kills kills"
}

test_updates_at_once() {
    imported
    rm -r baselines
    local pids=() pid
    for _ in 1 2 3 4 5 6; do
        "$HOTGATE" update app --from profile --force >/dev/null &
        pids+=($!)
    done
    for pid in "${pids[@]}"; do wait "$pid" || fail "an update failed"; done
    is_whole
}

test_a_write_that_runs_out_of_room() {
    imported
    expect 2 prlimit --fsize=4096 "$HOTGATE" update app --from profile --force
    says baselines/app
    is_whole
}

test_a_full_disk() {
    private_mounts
    mount -t tmpfs -o size=32m small "$PWD" && cd "$PWD"
    trap 'umount --lazy "$PWD"' EXIT
    imported
    expect 0 hotgate record -o recorded -- true
    local before
    before=$(baseline_digest && cksum recorded)
    expect 1 dd if=/dev/zero of=ballast bs=1M
    expect 2 update app --from profile --force
    says "No space left"
    expect 2 hotgate record -o recorded -- true
    says "No space left"
    [ "$(baseline_digest && cksum recorded*)" = "$before" ] || fail "a file changed or was left"
    is_whole
}

test_programs_in_other_namespaces() {
    unshare --mount --pid --fork true 2>"$ERR" || skip "cannot make namespaces"
    echo 'mount -t tmpfs private inside && cp knobs inside && inside/knobs' >run
    mkdir inside
    define app '{command: "unshare --mount --pid --fork --mount-proc sh run"}'
    hotgate() { unshare --mount --pid --fork --mount-proc "$HOTGATE" "$@"; }
    for sampler in perf ptrace; do
        can_sample --sampler "$sampler"
        turn lookup 1
        expect 0 update --sampler "$sampler"
        turn lookup 200
        expect 1 check --sampler "$sampler"
        blames lookup
    done
}

test_a_read_only_folder() {
    imported
    hand_over
    chmod a-w baselines/app
    expect 2 as_nobody ./hotgate update app --from profile --force
    says "Permission denied"
    chmod u+w baselines/app
    is_whole
}

run_tests
