#!/usr/bin/env bash
# diff, and the commands that take a profile with --from.
# shellcheck source=tests/e2e/project.sh
. "$(dirname "$0")/project.sh"

# folded LOOKUP [FACTOR]: a profile of about 2,000 samples, with LOOKUP of them in lookup.
folded() {
    local factor=${2:-1}
    echo "main;parse $((1000 * factor))"
    echo "main;render $((1000 * factor))"
    echo "main;build_index;lookup $(($1 * factor))"
}

# repeats FOLDER LOOKUP
repeats() {
    mkdir "$1"
    for run in 0 3 1 5 2 4 7 6; do folded $(($2 + run)) >"$1/$run.folded"; done
}

# report EVENT PARSE LOOKUP: the shares that perf report prints.
report() {
    printf "# Samples: 9K of event '%s'\n#\n# Overhead  Command  Shared Object  Symbol\n" "$1"
    printf '    %s%%  app  app  [.] %s\n' "$2" parse "$3" lookup
}

# counts LOOKUP: instructions, as callgrind writes them.
counts() { printf '# callgrind format\nevents: Ir\nfn=parse\n1 1000000\nfn=lookup\n1 %s\n' "$1"; }

diff_json() { hotgate diff --format json "$@"; }

test_single_profiles() {
    folded 200 >base
    folded 4000 >new
    expect 0 diff_json base base
    expect 1 diff_json base new
    blames lookup
    holds "${REGRESSIONS}[0].via[0] == \"build_index\""
    gzip <new | expect 1 diff_json base -
    expect 0 diff_json new base
    holds '.workloads[0].findings[0].kind == "improvement"'
    expect 0 diff_json base new --focus parse
    expect 3 diff_json base new --focus nothing
    expect 0 diff_json base new --tolerance total=500%,symbol=5000%
}

test_folders_are_repeated_runs() {
    repeats base 200
    repeats new 2000
    expect 1 diff_json base new
    blames lookup
    expect 0 hotgate diff base base
    says "8 runs"
}

# Only every fourth of these runs is calm.
moody() {
    mkdir "$1"
    for run in $(seq 20); do
        folded $((run % 4 ? $2 : 1000)) >"$1/$run"
    done
}

test_slow_runs_are_not_lost_among_the_calm_ones() {
    moody steady 1000
    moody slow 2500
    expect 1 diff_json steady slow
    blames lookup
    define app '{tolerance: {total: "5%", symbol: "10%", floor: "0.5%"}}'
    expect 0 update app --from slow
    expect 0 update app --from steady
    says "Wrote baselines/app"
    expect 0 update app --from steady
    says "stays as it is"
    define app '{symbols: {lookup: {max_share: "40%"}}}'
    expect 0 update app --from slow
    expect 1 check app --from slow
    says "over its max_share"
}

test_percentages_and_unlike_clocks_go_by_share() {
    report cycles 97.00 3.00 >base
    report cpu-clock 25.00 75.00 >new
    expect 1 diff_json base new
    blames lookup
    expect 3 diff_json base base
}

test_counts_are_exact_and_unlike_times() {
    counts 1000000 >base
    counts 1200000 >new
    report cycles 25.00 75.00 >timed
    expect 0 diff_json base base
    expect 1 diff_json base new
    expect 3 diff_json base timed
    says "unlike units"
}

test_bad_files_never_pass() {
    folded 200 >base
    : >empty
    echo "Dear diary," >prose
    mkdir nothing
    for file in empty prose nothing missing; do
        expect 2 hotgate diff base "$file"
        says "$file"
    done
    expect 2 hotgate diff - - </dev/null
    { folded 200 && printf 'main;pa'; } >short
    expect 3 diff_json base short
    expect 3 diff_json short base
    head -n 1 base >shorter && printf 'main;pa' >>shorter
    expect 3 hotgate diff shorter base
    says "The base profile is cut off"
    repeats runs 200
    cp -r runs damaged && cp short damaged/
    expect 3 diff_json runs damaged
    define app
    expect 3 update app --from short
    expect 0 update app --from base
    expect 3 check app --from short
}

test_a_profile_stands_in_for_a_measurement() {
    define app '{command: "exit 1", build: "exit 1"}'
    folded 200 >base
    folded 9000 >"new one"
    expect 3 check app --from base
    expect 0 update app --from - <base
    expect 0 update app --from <(gzip <base)
    holds '.workloads[0].action == "kept"'
    expect 0 check app --from - <base
    expect 1 check app --from "new one"
    blames lookup
    holds ".workloads[0].next_command == \"hotgate update app --from 'new one'\""
    counts 5 >counted
    expect 3 check app --from counted
    expect 2 check --from base
    expect 2 update --from base
    expect 2 check app --from base --against main
}

test_a_folder_stands_in_for_repeated_runs() {
    mkdir workloads
    echo '{"command": "exit 1"}' >workloads/app.json
    repeats base 200
    repeats new 2000
    expect 0 update app --from base
    expect 0 check app --from base
    expect 1 check app --from new
    blames lookup
}

test_a_recording_meets_a_measured_baseline_by_share() {
    accepted
    turn lookup 200
    expect 0 hotgate record -o slow.profile --runs 5 -- ./knobs
    expect 1 check app --from slow.profile
    blames lookup
}

run_tests
