#!/usr/bin/env bash
# shellcheck source=tests/e2e/lib.sh
. "$(dirname "$0")/lib.sh"

commit() {
    git add -A
    git commit -q -m "$1"
}

start() {
    git init -q -b main
    mkdir -p project/workloads
    cd project || exit
    echo '{"command": ["true"]}' >workloads/app.json
}

# accept PARSE RENDER [SUBJECT]: commits a baseline in which the two have so many thousand samples.
accept() {
    printf 'main;parse %d000\nmain;render %d000\nmain;rest 900000\n' "$1" "$2" >"$SCRATCH/app.folded"
    expect 0 hotgate update app --force --from "$SCRATCH/app.folded"
    commit "${3:-Accept $1 and $2}"
}

test_finds_steps_and_creep() {
    start
    local cost step
    for cost in 100 106 112 119 126 134; do accept "$cost" 50; done
    accept 142 120 $'Render \e[31mtwice ##[error]'
    step=$(git rev-parse HEAD)
    for cost in 150 159 169 179; do accept "$cost" 120; done
    git config log.follow true
    git config log.showRoot false
    expect 0 hotgate log app --format json
    never_says '##['
    holds '.series | length == 1 and (.[0].versions | length) == 11'
    holds "[.series[0].steps[] | [.symbol, .commit, .change]] == [[\"render\", \"$step\", 140]]"
    holds '[.series[0].creep[] | [.symbol, .updates, .change]] == [["parse", 10, 79]]'
    expect 0 hotgate log app
    says '▁▁▁▁▁▁█████'
    says 'over 10 updates'
    never_says $'\e'
    expect 0 hotgate log app parse
    says 'Accept 106 and 50'
    never_says Steps
    expect 0 hotgate log app main --inclusive --format json
    holds '.series[0].symbols[0].costs[0] == 1050000'
    expect 2 hotgate log app prase
    says "did you mean 'parse'"
}

test_leaves_out_what_is_below_the_floor() {
    start
    accept 100 4
    expect 0 hotgate log app
    never_says render
    expect 0 hotgate log app --top 5
    says render
}

test_keeps_machines_and_definitions_apart() {
    start
    accept 100 50
    local ours=(baselines/app/*.json)
    cp "${ours[0]}" baselines/app/zeta.json
    commit 'Add a machine'
    echo '<<<<<<< ours' >"${ours[0]}"
    commit 'Botch a merge'
    accept 100 50
    echo '{"command": ["true", "twice"]}' >workloads/app.json
    accept 200 100
    expect 0 hotgate log app --format json
    holds '[.series[] | [(.versions | length), .break != null]] == [[2, false], [1, true], [1, false]]'
    holds '.series[2].machine == "zeta" and [.series[].steps[]] == []'
    says "$(git rev-parse --short=7 HEAD~2) is unreadable and skipped"
}

test_takes_a_merged_update_at_its_merge() {
    start
    accept 100 50
    git checkout -q -b topic
    accept 300 50
    git checkout -q main
    git merge -q --no-ff -m Merge topic
    expect 0 hotgate log app parse --format json
    holds "[.series[0].steps[].commit] == [\"$(git rev-parse HEAD)\"]"
}

test_explains_a_missing_history() {
    start
    expect 2 hotgate log app
    says 'hotgate update app'
    commit Start
    expect 2 hotgate log ap
    says "did you mean 'app'"
}

run_tests
