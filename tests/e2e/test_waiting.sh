#!/bin/bash
# Waiting: what is recorded of blocked threads, which waits fail a check, and who is named.
# shellcheck disable=SC2317  # run_tests finds the functions by name
# shellcheck source=tests/e2e/lib.sh
. "$(dirname "$0")/lib.sh"

WAITER=$SCRATCH/waiter
compile "$WAITER" waiter
WAITS='[.workloads[0].findings[] | select(.kind == "regression" and .metric == "wait")]'

# waits COMMAND...: records, and leaves the JSON of the waiting as the last output.
waits() {
    expect 0 hotgate record -o out --runs 3 "$@"
    expect 0 hotgate show out --waiting --format json
}

# lasts NAME LEAST MOST: the function waits for so many milliseconds, with its callees.
lasts() { holds "[.symbols[] | select(.name == \"$1\") | .inclusive / 1e6] | add | . >= $2 and . <= $3"; }

slower() { expect 1 hotgate ab --runs 10 --format json "$@"; }

# blames NAME...: these and no others.
blames() {
    holds "$WAITS | map(.symbol // \"\" | sub(\"[(].*\"; \"\")) | sort == (\"$*\" | split(\" \"))"
}

through() { holds "$WAITS | any(.via | any(startswith(\"$1\")))"; }

# Whatever the CPU time does, no wait is a regression.
blames_nothing() {
    hotgate "$@" --format json >"$OUT" 2>"$ERR" || [ $? -ne 2 ] || fail "an error: $*"
    holds "$WAITS == []"
}

# From here on, hotgate runs as a user without privileges.
become_ordinary() {
    [ "$(id -u)" -eq 0 ] || return 0
    command -v setpriv >/dev/null || skip "setpriv is not installed"
    cp "$HOTGATE" program
    chmod a+rx "$SCRATCH" "$WAITER" program
    chmod a+rwx .
    hotgate() { XDG_CACHE_HOME=$PWD setpriv --reuid 65534 --regid 65534 --clear-groups ./program "$@"; }
}

# Two processes compete for every CPU that hotgate may use, until the test ends.
start_neighbours() {
    taskset -cp "$(taskset -cp $$ | grep -o '[0-9]*$')" "$BASHPID" >/dev/null
    "$WAITER" compute 30000000 &
    local first=$!
    "$WAITER" compute 30000000 &
    # shellcheck disable=SC2064  # the ids are wanted now
    trap "kill $first $!" EXIT
}

test_long_short_and_idle_waits_have_their_lengths() {
    waits -- "$WAITER" pool 200 sleep 100000
    lasts back_off 90 130
    lasts await_work 17000 1000000
    holds '.samples == 0 or .samples == null'
    waits --runs 20 -- "$WAITER" compute 3000 sleep 2000
    lasts back_off 1 6
}

test_brief_waits_are_shared_among_their_stacks() {
    waits -- "$WAITER" chatter 200
    lasts chatter 80 400
    holds '[.symbols[] | {(.name): .inclusive}] | add | .poll_often > .back_off and .back_off > 0'
}

test_waits_that_follow_closely_are_told_apart_under_ptrace() {
    hotgate record -o out --sampler ptrace -- true 2>"$ERR" || skip "$(cat "$ERR")"
    waits --sampler ptrace -- "$WAITER" frames 50000
    lasts back_off 85 160
    lasts with_alignment 35 80
}

# Each of many threads or shells sleeps for 100 ms in all, so the run lasts that long on any machine.
test_the_delays_of_parallel_sleepers_do_not_add_up() {
    start_neighbours
    for action in tick poll expire; do
        expect 0 hotgate add "$action" -- "$WAITER" "$action" 10000
    done
    expect 0 hotgate add shells -- sh -c \
        'for _ in 1 2 3 4 5 6; do (sleep 0.03; sleep 0.03; sleep 0.04; true) & done; wait'
    for sampler in perf ptrace; do
        can_sample --sampler "$sampler"
        expect 0 hotgate update --runs 5 --force --sampler "$sampler"
        expect 0 jq -s 'map(.running.batches | (.wall_ns | add) - (.queued_ns | add))' baselines/*/*
        holds 'min / 5 > 65e6'
    done
}

test_stacks_are_whole_whatever_the_frames() {
    for flags in -O0 -O2 -fno-omit-frame-pointer; do
        compile framed waiter "$flags"
        waits -- ./framed frames 30000
        expect 0 hotgate show out --waiting --format folded
        says ';main;odd_frames;with_alloca;retry;back_off;'
        says ';main;odd_frames;with_alignment;with_alloca;retry;back_off;'
        never_says litter
    done
}

test_waits_are_in_nanoseconds_whatever_the_event() {
    hotgate record -o out --event page-faults -- true 2>"$ERR" || skip "$(cat "$ERR")"
    waits --event page-faults -- "$WAITER" sleep 50000
    holds '.unit == "nanoseconds"'
    lasts back_off 45 80
}

test_a_wait_that_may_not_be_read_is_still_charged() {
    become_ordinary
    waits -- "$WAITER" hide 0 sleep 50000
    lasts '[wait, stack unreadable]' 45 80
    says 'Run as root'
}

test_the_wall_event_shows_running_and_waiting_together() {
    expect 0 hotgate record -o out --event wall -- "$WAITER" compute 50000 sleep 50000
    expect 0 hotgate show out --format json
    holds '.event == "wall"'
    lasts compute 30 80
    lasts back_off 45 80
}

test_an_added_sleep_is_named_and_the_idle_pool_and_the_shell_are_not() {
    slower "$WAITER pool 8 compute 5000; true" "$WAITER pool 8 compute 5000 sleep 50000; true"
    blames back_off
    through retry
}

test_a_longer_sleep_is_named_and_its_joiner_is_not() {
    slower "$WAITER compute 10000 join 5000" "$WAITER pool 8 compute 10000 join 60000"
    blames back_off
    through sleeping_worker
}

test_a_read_from_a_slow_child_is_named_for_an_ordinary_user() {
    become_ordinary
    slower "$WAITER compute 10000 ask 0" "$WAITER compute 10000 ask 50000"
    blames await_reply back_off
    through ask_child
}

test_a_queue_for_a_lock_is_named_for_an_ordinary_user() {
    local flags=(-O2 -g -pthread -D_GNU_SOURCE -I"$REPOSITORY" "$REPOSITORY"/workloads/lock-queue/*.c)
    cc -o healthy "${flags[@]}"
    cc -o regressed -DREGRESSED "${flags[@]}"
    become_ordinary
    slower './healthy --requests 15' './regressed --requests 15'
    blames serve_request
    through serve_requests
}

test_the_standard_library_of_cpp_is_looked_through() {
    command -v c++ >/dev/null || skip "there is no C++ compiler"
    c++ -O2 -g -pthread -o shop "$REPOSITORY/tests/programs/waiter.cpp"
    slower ./shop './shop sleep'
    blames shop::throttle
    through shop::work
    slower ./shop './shop lock'
    blames shop::serve
}

test_an_idle_pool_and_a_joiner_are_no_regression() {
    blames_nothing ab --runs 10 --event wall "$WAITER compute 20000" "$WAITER pool 20 compute 20000"
    blames_nothing ab --runs 10 "$WAITER team 2000" "$WAITER team 8000"
}

test_against_a_baseline_busy_neighbours_pass_and_a_sleep_fails() {
    become_ordinary
    echo "$WAITER pool 4 compute 5000 join 20000 \$(cat extra); true" >script
    : >extra
    expect 0 hotgate add job -- sh script
    expect 0 hotgate update --runs 10
    start_neighbours
    blames_nothing check --runs 10
    echo ask 150000 >extra
    expect 1 hotgate check --runs 10 --format json
    holds "$WAITS | any(.symbol == \"await_reply\") and all(.symbol != \"await_work\")"
}

run_tests
