#!/usr/bin/env bash
# Checks against another commit, and against the baselines of other machines.
# shellcheck source=tests/e2e/project.sh
. "$(dirname "$0")/project.sh"

git_state() {
    git status --porcelain -uall
    git diff
    find .git -type f ! -name index -exec sha256sum {} + | sort
    git ls-files --stage
}

test_uncommitted_changes_are_the_new_side() {
    committed_project
    expect 0 check --against main
    says "No tracked file differs"
    echo stashed >>.gitignore && git stash -q
    echo staged >notes && git add notes
    spoil_source
    local before
    before=$(git_state)
    expect 1 check --against main --report report.txt
    never_says "No tracked file differs"
    blames lookup
    expect 0 grep -F "changed in this diff" report.txt
    grep -qE '^ *build_index \(knobs.c:[0-9]+\) \[changed in this diff\] ← main \([^)]*\)$' "$OUT" ||
        fail "the wrong frames are marked"
    rm report.txt
    [ "$(git_state)" = "$before" ] || fail "git's state changed"
}

test_a_diverged_ref_is_met_at_the_merge_base() {
    committed_project
    git branch topic
    spoil_source && commit "slow on main"
    git checkout -q topic
    spoil_source && commit "slow on the branch"
    expect 1 check --against main
    says "main at $(git rev-parse --short=7 HEAD~)"
    expect 2 check --against mian
    says "did you mean 'main'"
}

test_a_submodule_of_a_project_below_the_root() {
    git init -q -b main library
    (cd library && cp "$REPOSITORY/tests/programs/knobs.c" . && commit start)
    git init -q -b main "a répo"
    mkdir "a répo/app"
    cd "a répo/app"
    git -c protocol.file.allow=always submodule -q add "$SCRATCH/${FUNCNAME[0]}/library" library
    committed_project '{build: "cc -O2 -g -o knobs library/knobs.c"}'
    (cd library && spoil_source && commit slow)
    cd workloads
    expect 1 check --against main
    blames lookup
}

test_a_shallow_clone_is_told_what_to_do() {
    mkdir origin && cd origin
    committed_project
    git checkout -qb topic
    spoil_source && commit slow
    git clone -q --depth 1 --no-single-branch "file://$PWD" ../clone
    cd ../clone
    expect 2 check --against origin/main
    says "git fetch --unshallow"
}

test_a_new_workload_does_not_block_but_must_work() {
    committed_project
    define fresh '{build: "cc -O2 -g -o knobs knobs.c"}'
    expect 0 check --against main
    holds '[.workloads[].status] == ["judged", "new"]'
    define fresh '{command: "exit 1"}'
    expect 2 check fresh --against main
}

test_the_first_workload_is_compared_if_the_base_can_run_it() {
    committed_project
    git rm -rq --cached workloads && git commit -qm "before hotgate"
    spoil_source
    expect 1 check --against main
}

test_a_base_that_does_not_build_is_an_error() {
    committed_project
    echo "#error broken" >>knobs.c && commit broken
    git checkout -q HEAD~ -- knobs.c
    expect 2 check --against main
    says "in the checkout of"
    says "#error broken"
}

test_the_work_tree_s_program_is_not_compared_with_itself() {
    committed_project
    mkdir bin
    printf '#!/bin/sh\nexec sh -c "exit 0"\n' >bin/script && chmod +x bin/script
    local keys
    for keys in "command: [\"$PWD/knobs\"]" 'command: ["knobs"]' "command: \"sh $PWD/bin/script\"" \
        "command: [\"script\"], env: {PATH: \"$PWD/bin:/usr/bin:/bin\"}" \
        "command: \"perl -e 1\", env: {PERL5LIB: \"$PWD/bin\"}"; do
        define app "{build: \"cc -O2 -g -o knobs knobs.c\", $keys}"
        PATH=$PWD:$PATH expect 3 check --against main
        says "compared with itself"
    done
}

test_a_command_that_enters_the_work_tree_is_no_comparison() {
    mkdir "my project" && cd "my project" || exit
    echo "exit 0" >script
    committed_project
    local line
    # shellcheck disable=SC2016
    for line in "cd '$PWD' && sh script" "env -C '$PWD' sh script" 'cd \"$PROJECT\"; sh <script'; do
        define app "{command: \"$line\"}"
        PROJECT=$PWD expect 3 check --against main
        says "compared with itself"
    done
    define app "{build: \"cc -O2 -o knobs knobs.c\",
        command: \"cd '$PWD'; \\\"\$OLDPWD\\\"/knobs\"}"
    expect 0 check --against main
}

test_a_module_that_is_linked_to_the_work_tree_is_no_comparison() {
    command -v python3 >/dev/null || skip "needs python3"
    echo "sum(range(10 ** 5))" >work.py
    echo "import sys; sys.path.insert(0, '$PWD'); import work" >linked.py
    committed_project '{build: "true", command: ["python3", "linked.py"]}'
    echo "# changed" >>work.py
    for _ in source bytecode; do
        expect 3 check --against main
        says "work.py from the work tree"
    done
}

test_a_script_that_only_the_new_side_uses_is_fine() {
    echo : >helper.sh
    committed_project '{command: "[ ! -e wanted ] || . ./helper.sh; ./knobs"}'
    echo : >>helper.sh
    touch wanted
    expect 0 check --against main
}

test_one_server_for_both_sides_is_no_comparison() {
    cp "$REPOSITORY/tests/programs/fifo_server.sh" .
    # shellcheck disable=SC2016
    committed_project '{setup: "sh fifo_server.sh $AT & until [ -p $AT.out ]; do sleep 0.01; done",
        command: "./knobs; echo >$AT.in; cat $AT.out", teardown: "rm -f $AT.in $AT.out"}'
    AT=$SCRATCH/address expect 3 check --against main
    says "answered both"
    AT=address expect 0 check --against main
}

test_two_builds_into_one_place_are_no_comparison() {
    local program=$SCRATCH/installed
    committed_project "{command: [\"$program\"],
        build: \"test $program -nt knobs.c || cc -O2 -o $program knobs.c\"}"
    spoil_source
    for _ in built "up to date"; do
        expect 3 check --against main
        says "compared with itself"
    done
}

test_a_shared_input_in_the_work_tree_is_fine() {
    committed_project "{command: [\"./knobs\", \"$PWD/knobs.c\"]}"
    XDG_CACHE_HOME=$PWD/.git/cache expect 0 check --against main
}

test_an_interrupt_leaves_git_as_it_was() {
    committed_project "{build: \"cc -O2 -g -o knobs knobs.c && if [ ! -e here ]; then
        touch $SCRATCH/building; sleep \${PAUSE:-0}; fi\"}"
    touch here
    local before status=0
    before=$(git_state)
    PAUSE=100 "$HOTGATE" check --against main >"$OUT" 2>"$ERR" &
    await test -e "$SCRATCH/building"
    kill -TERM $!
    wait $! || status=$?
    [ "$status" -eq 143 ] || fail "exit $status"
    [ "$(git_state)" = "$before" ] || fail "git's state changed"
    expect 0 check --against main
}

# Turns this machine's baseline into a laptop's.
from_a_laptop() {
    expect 0 update "$@"
    mv baselines/app/*.json baselines/app/laptop.json
}

test_another_machine_s_baseline_is_rebuilt() {
    mkdir origin && cd origin
    committed_project
    from_a_laptop && commit accepted
    expect 0 check
    says "commit $(git rev-parse --short=7 HEAD), rebuilt"
    spoil_source && commit slow
    expect 1 check
    says "commit $(git rev-parse --short=7 HEAD~), rebuilt"
    says "hotgate update app --force"
    blames lookup

    # Its tip must not be taken for the accepted state.
    git clone -q --depth 1 "file://$PWD" ../clone
    cd ../clone
    expect 1 check
    says "git fetch --unshallow"
    blames lookup
}

test_a_rebuilt_commit_is_not_compared_with_itself() {
    committed_project "{command: [\"$PWD/knobs\"]}"
    from_a_laptop && commit accepted
    spoil_source
    expect 3 check
    says "compared with itself"
}

test_without_a_rebuild_only_shares_are_judged() {
    define app
    from_a_laptop
    turn parse 40 && turn render 40 && turn lookup 4
    expect 3 check
    holds '.workloads[0].total.change == null'
    says "hotgate update app"
    says "check --against"
    define app '{pass_on_shares: true}'
    expect 0 check
    define app '{pass_on_shares: true, symbols: {parse: {max_share: "5%"}}}'
    expect 1 check
    define app '{pass_on_shares: true}'
    turn lookup 200 && rm parse render
    expect 1 check
    blames lookup
}

test_another_machine_s_event_is_taken_on() {
    can_sample --event page-faults
    define app '{pass_on_shares: true}'
    from_a_laptop --event page-faults
    expect 0 check
    expect 3 check --event cpu-clock
    says "unlike units"
}

test_another_machine_s_times_cannot_pose_as_ours() {
    accepted
    sed -i 's/"machine": *"[^"]*"/"machine": "laptop"/' baselines/app/*.json
    expect 2 check
    says "rename it to laptop.json"
}

run_tests
