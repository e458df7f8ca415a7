#!/usr/bin/env bash
# Each bundled workload's regressed build is caught, with the right function.
# shellcheck source=tests/e2e/lib.sh
. "$(dirname "$0")/lib.sh"
PROGRAMS=$REPOSITORY/build/workloads
make -s -C "$REPOSITORY" workloads >/dev/null || fail "the workloads do not build"
REGRESSIONS='[.workloads[0].findings[] | select(.kind == "regression")]'

# compare NAME: runs the bundled workload file on the healthy build and then the regressed one.
compare() {
    mkdir -p workloads build/workloads
    jq 'del(.build)' "$REPOSITORY/workloads/$1.json" >"workloads/$1.json"
    cp "$PROGRAMS/$1" "build/workloads/$1"
    expect 0 hotgate update --time 3
    cp "$PROGRAMS/$1-regressed" "build/workloads/$1"
    expect 1 hotgate check --format json
}

blames() { holds "$REGRESSIONS | any([.symbol, .via[]?] | index(\"$1\"))"; }

test_both_builds_compute_the_same() {
    local name
    for name in extent-alloc clock-sort lock-queue ring-writer; do
        [ "$("$PROGRAMS/$name")" = "$("$PROGRAMS/$name-regressed")" ] || fail "$name differs"
        expect 2 "$PROGRAMS/$name" --nonsense
    done
    for size in 1 17 150 3000; do
        expect 0 "$PROGRAMS/extent-alloc" --extents "$size"
        says "$("$PROGRAMS/extent-alloc-regressed" --extents "$size")"
    done
}

test_extent_alloc() {
    compare extent-alloc
    holds "${REGRESSIONS}[0].symbol == \"rb_next\""
    blames setup_cluster_no_bitmap
}

test_clock_sort() {
    compare clock-sort
    blames compare_time_left
}

test_lock_queue() {
    compare lock-queue
    holds "$REGRESSIONS | any(.metric == \"wait\")"
    blames serve_request
}

test_ring_writer() {
    command -v valgrind >/dev/null || skip "valgrind is missing"
    compare ring-writer
    blames ring_write
}

test_btrfs() {
    local reason
    reason=$("$REPOSITORY/workloads/btrfs/volume.sh" requires 2>&1) || skip "$reason"
    can_sample --sampler perf
    mkdir -p workloads build/workloads
    jq 'del(.build)' "$REPOSITORY/workloads/btrfs.json" >workloads/btrfs.json
    cp -r "$REPOSITORY/workloads/btrfs" workloads/
    cp "$PROGRAMS/btrfs-churn" build/workloads/
    trap 'workloads/btrfs/volume.sh teardown' EXIT
    BTRFS_STATE=fresh expect 0 hotgate update
    BTRFS_STATE=fragmented expect 1 hotgate check --format json
    holds "$REGRESSIONS | any([.symbol // empty, .via[]?] | any(test(\"btrfs|extent\")))"

    # Only a folded name matches this pattern, and the command itself does not.
    jq '.threads = "kworker/uN"' workloads/btrfs.json >workloads/workers.json
    expect 0 hotgate update workers
    expect 0 jq '[.running.symbols[].name]' baselines/workers/*.json
    holds 'index("worker_thread") and any(test("btrfs")) and (index("btrfs_ioctl") | not)'
    ! grep -qF "$PWD" /proc/mounts || fail "the image is still mounted"
}

run_tests
