#!/bin/bash
# `doctor`, and the cache of the kernel's symbols.
# shellcheck source=tests/e2e/lib.sh
. "$(dirname "$0")/lib.sh"

checked() { holds ".checks[] | select(.name == \"$1\") | $2"; }

test_it_agrees_with_what_works() {
    expect 0 hotgate doctor --format json
    holds '.noise >= 0 and .contention >= 0 and all(.checks[]; (.ok | not) or .remedy == null)'
    local sampler works
    for sampler in $(jq -r '.checks[].name | select(endswith(" sampler")) | split(" ")[0]' "$OUT"); do
        works=true
        hotgate record --sampler "$sampler" -o out -- true 2>/dev/null || works=false
        checked "$sampler sampler" ".ok == $works"
    done
    checked 'perf sampler' .detail
    expect 2 hotgate doctor now
}

test_each_limit_has_its_command() {
    [ "$(cat /proc/sys/kernel/perf_event_paranoid)" -ge 2 ] || skip "the kernel is visible to all"
    local as_user=()
    [ "$(id -u)" -ne 0 ] || as_user=(setpriv --reuid=65534 --regid=65534 --clear-groups)
    chmod a+x "$SCRATCH" .
    mkdir bin
    cp "$HOTGATE" "$(command -v sh)" bin
    ulimit -l 64
    expect 0 "${as_user[@]}" env PATH="$PWD/bin" hotgate doctor
    says 'Run: sudo apt-get install valgrind'
    grep -q 'needs the perf sampler' "$OUT" || says 'Run: sudo sysctl kernel.perf_event_paranoid=1'
    says '--memlock=unlimited'
}

test_a_container_is_told_of_its_flag() {
    compile refusing refusing -D_GNU_SOURCE
    ./refusing perf true || skip "cannot install a seccomp filter"
    expect 0 ./refusing perf "$HOTGATE" doctor --format json
    checked 'perf sampler' '.remedy | startswith("docker run --cap-add")'
    checked 'whole system' '(.ok | not) and .remedy == null'
}

# kernel_is_named: a profile of system calls has names in the kernel.
kernel_is_named() {
    expect 0 hotgate record -o out -- ./sampled kernel 40
    expect 0 hotgate show out --format json
    jq -e 'any(.symbols[]; .object == "[kernel]" and .name == "vfs_read" and .inclusive_share > 50)' \
        "$OUT" >/dev/null
}

test_kernel_symbols_are_cached_privately_and_checked() {
    export XDG_CACHE_HOME=$PWD/cache
    compile sampled sampled
    kernel_is_named || skip "the kernel is hidden"
    local table first
    table=$(echo cache/hotgate/kernel-*)
    [ "$(stat -c %a "$table")" = 600 ] || fail "the table is not private"
    first=$(stat -c '%i %y' "$table")
    kernel_is_named || fail "no names from the table"
    [ "$(stat -c '%i %y' "$table")" = "$first" ] || fail "the table was made again"

    sed -i 's/vfs_read/vfs_reed/g' "$table"
    touch cache/hotgate/kernel-of-another-boot
    kernel_is_named || fail "a damaged table was used"
    ! grep -q vfs_reed "$table" || fail "the damaged table stays"
    [ "$(echo cache/hotgate/*)" = "$table" ] || fail "an old table stays"
}

run_tests
