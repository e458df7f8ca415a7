#!/usr/bin/env bash
# shellcheck source=tests/e2e/lib.sh
. "$(dirname "$0")/lib.sh"

commit() {
    git add -A
    git commit -q --allow-empty -m "$1"
}

idle() { for _ in $(seq "$1"); do commit "Change nothing $RANDOM"; done; }

# turn NAME TURNS: commits a new amount of work for that function.
turn() {
    sed -i "s|turns = [0-9]*; /\* $1 |turns = $2; /* $1 |" app.c
    commit "Give $1 $2 turns"
}

start() {
    git init -q -b main
    cp "$REPOSITORY/tests/programs/evolving.c" app.c
    hotgate add app --build 'cc -O1 -g -o app app.c' -- ./app >/dev/null 2>&1
    commit Start
    git tag good
}

finds() {
    expect 1 hotgate bisect good main app --format json "${@:2}"
    holds ".commit == \"$1\" and .candidates == [.commit]"
}

test_names_the_commit_and_leaves_the_repository_alone() {
    start
    idle 2
    turn parse 8
    local culprit before
    culprit=$(git rev-parse HEAD)
    idle 4
    git bisect start --no-checkout main main~2 >/dev/null
    echo '#error uncommitted' >>app.c
    before=$(find . -type f -exec cksum {} + | sort)
    finds "$culprit" --report "$SCRATCH/found.txt"
    holds '.workloads[0].findings[0] | .symbol == "parse" and .touched and .file == "app.c"'
    [ "$before" = "$(find . -type f -exec cksum {} + | sort)" ] || fail "the repository changed"
    grep -qF "The first bad commit is ${culprit:0:7} (Give parse 8 turns)" "$SCRATCH/found.txt"
    cp "$OUT" "$SCRATCH/found.json"
    expect 1 hotgate report "$SCRATCH/found.json" --format json
    holds ".commit == \"$culprit\""
}

test_follows_an_exponent_where_no_size_got_slower() {
    git init -q -b main
    mkdir workloads
    cp "$REPOSITORY/tests/programs/growing.c" .
    echo '{"build": "cc -O2 -g -o growing growing.c", "command": ["./growing", "{N}"],
           "scale": {"N": [2000, 4000, 8000, 16000]}}' >workloads/app.json
    commit Start
    git tag good
    sed -i 's/size \* 2000/size * 6000/' growing.c
    commit "Scan three times as much"
    idle 1
    sed -i '1i #define SQUARE' growing.c
    commit "Scan in the square"
    local culprit
    culprit=$(git rev-parse HEAD)
    idle 2
    finds "$culprit"
    holds '.workloads[0].findings[0] | .symbol == "scan" and .metric == "growth" and .new > 1.6'
}

test_enters_a_merged_branch_past_commits_that_do_not_build() {
    start
    git checkout -q -b topic
    idle 1
    turn render 8
    local culprit
    culprit=$(git rev-parse HEAD)
    idle 1
    echo '#error broken' >>app.c
    commit Break
    idle 2
    git checkout -q "$culprit" app.c
    commit Mend
    git checkout -q main
    idle 1
    git merge -q --no-ff -m Merge topic
    finds "$culprit"
    says 'is skipped: it does not build or run'
}

test_lists_the_candidates_that_skips_leave() {
    start
    idle 1
    echo '#error broken' >>app.c
    commit Break
    turn parse 8
    sed -i '/#error/d' app.c
    commit Mend
    idle 1
    expect 1 hotgate bisect good main app --format json
    holds ".commit == null and (.candidates | sort) == $(git rev-list main~4..main~1 | jq -Rn '[inputs] | sort')"
    says 'The first bad commit is one of these 3'
}

test_follows_a_function_through_renames() {
    start
    sed -i 's/parse(/scan(/' app.c
    commit Rename
    idle 1
    turn parse 8
    local culprit
    culprit=$(git rev-parse HEAD)
    idle 2
    sed -i 's/scan(/tokenize(/' app.c
    commit 'Rename again'
    finds "$culprit"
    holds '.workloads[0].findings[0].symbol == "scan"'
}

test_mentions_a_regression_that_it_did_not_follow() {
    start
    turn parse 8
    turn nap 200
    finds "$(git rev-parse main)"
    says 'parse grew too'
}

test_follows_a_wait() {
    start
    idle 1
    turn nap 80
    idle 2
    finds "$(git rev-parse main~2)"
    holds '.workloads[0].findings[0].metric == "wait"'
}

test_follows_memory() {
    start
    idle 2
    turn hoard 40
    idle 1
    finds "$(git rev-parse main~1)" --tolerance total=100000%,symbol=100000%,floor=100%
    says 'following the peak memory'
}

test_blames_nobody_without_a_regression() {
    start
    turn parse 8
    git tag -f good >/dev/null
    turn parse 0
    expect 0 hotgate bisect good main app --format json --tolerance total=50%,symbol=500%
    holds '.commit == null and .candidates == []'
    says 'nothing to bisect'
}

# refuses KEYS TEXT: with that workload, both ends run the same program.
refuses() {
    jq -n "$1" >workloads/app.json
    expect 3 hotgate bisect good main app --runs 10 --tolerance total=150%,symbol=200%,floor=30%
    says "compared with itself"
    says "$2"
}

test_two_ends_that_run_one_program_are_no_comparison() {
    start
    turn parse 8
    cc -O1 -o app app.c
    refuses "{command: [\"$PWD/app\"]}" "app from the work tree"
    local program=$SCRATCH/installed
    for _ in built "up to date"; do
        refuses "{command: [\"$program\"], build: \"test $program -nt app.c || cc -o $program app.c\"}" \
            "Both sides built and ran"
    done
}

test_a_module_of_the_work_tree_is_no_comparison() {
    echo : >module.sh
    echo ". '$PWD/module.sh'" >linked.sh
    start
    echo "sleep 0.1" >module.sh
    commit Sleep
    git checkout -q good
    refuses '{command: ["sh", "linked.sh"]}' "module.sh from the work tree"
}

test_skips_a_commit_that_runs_the_work_tree_s_program() {
    echo ./app >run.sh
    echo /app >.gitignore
    start
    jq '.command = ["sh", "run.sh"]' workloads/app.json >"$SCRATCH/app.json"
    mv "$SCRATCH/app.json" workloads/
    cc -O1 -g -o app app.c
    echo "'$PWD/app'" >run.sh
    turn parse 8
    echo ./app >run.sh
    commit Mend
    expect 1 hotgate bisect good main app --format json
    holds '.commit == null and (.candidates | length) == 2'
    says "did not run a program of its own"
}

test_says_when_good_only_mended_it() {
    start
    turn parse 8
    git checkout -q -b release
    turn parse 1
    git checkout -q main
    idle 2
    expect 1 hotgate bisect release main app
    says 'which is bad already'
}

test_refuses_a_range_that_cannot_work() {
    start
    echo '#error broken' >>app.c
    commit Break
    expect 2 hotgate bisect main good app
    says 'name the good commit first'
    expect 2 hotgate bisect main HEAD app
    says 'the same commit'
    expect 2 hotgate bisect god main app
    says "did you mean 'good'"
    expect 2 hotgate bisect good main ap
    says "did you mean 'app'"
    expect 2 hotgate bisect good main app
    says '(Break)'
    says '#error broken'
}

run_tests
