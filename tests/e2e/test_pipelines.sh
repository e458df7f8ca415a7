#!/usr/bin/env bash
# Runs the shell steps of the pipeline templates, and the hook, on a project with a regression.
# shellcheck source=tests/e2e/lib.sh
. "$(dirname "$0")/lib.sh"
PATH=$(dirname "$HOTGATE"):$PATH
export RUNNER_TEMP=$SCRATCH/runner GITHUB_ACTION_PATH=$REPOSITORY/ci/github

# step STATUS FILE NAME
step() {
    local python
    for python in python3 /usr/bin/python3 ""; do
        [ -n "$python" ] || skip "python3-yaml is missing"
        ! "$python" -c 'import yaml' 2>/dev/null || break
    done
    "$python" "$REPOSITORY/tests/support/pipeline_step.py" "$REPOSITORY/ci/$2" "$3" >"$SCRATCH/step"
    mkdir -p "$RUNNER_TEMP"
    expect "$1" bash -e -o pipefail "$SCRATCH/step"
}

# Leaves a healthy commit, $HEALTHY, and a regressed one on top of it.
make_project() {
    make -s -C "$REPOSITORY" build/workloads/extent-alloc{,-regressed} >/dev/null
    git init -q -b main project
    cd project
    mkdir workloads
    echo '{"command": ["./alloc"], "build": "cp alloc.in alloc"}' >workloads/alloc.json
    cp "$REPOSITORY/build/workloads/extent-alloc" alloc.in
    git add . && git commit -qm healthy
    HEALTHY=$(git rev-parse HEAD)
    cp "$REPOSITORY/build/workloads/extent-alloc-regressed" alloc.in
    git commit -qam regressed
}

test_action_checks_against_the_base() {
    make_project
    step 0 github/action.yml install
    MODE=check BASE=$HEALTHY SHARD='' step 1 github/action.yml run
    says rb_next
    grep -q rb_next "$RUNNER_TEMP/hotgate-output/report.html" || fail "no HTML report"
    MODE=chek step 2 github/action.yml run
}

test_action_merges_shards() {
    make_project
    local shard shards=$RUNNER_TEMP/hotgate-shards
    mkdir -p "$shards"
    echo '{"command": "exit 1"}' | tee workloads/alloc.json >workloads/second.json
    for shard in 1 2; do
        MODE=check BASE=$HEALTHY SHARD=$shard/2 step 2 github/action.yml run
        mv "$RUNNER_TEMP/hotgate-output" "$shards/$shard"
    done
    MODE=merge step 2 github/action.yml run
    expect 0 cat "$RUNNER_TEMP/hotgate-output/result.json"
    holds '[.workloads[].name] | sort == ["alloc", "second"]'
}

test_record_jobs_store_baselines() {
    make_project
    git reset -q --hard "$HEALTHY"
    MODE=record step 0 github/action.yml run
    compgen -G "$RUNNER_TEMP/hotgate-output/baselines/alloc/*.json" >/dev/null || fail "no baseline"
    rm -r baselines
    step 0 gitlab/hotgate.yml hotgate-record
    compgen -G "baselines/alloc/*.json" >/dev/null || fail "no baseline"
}

test_gitlab_checks_against_the_base() {
    make_project
    unset CI_NODE_INDEX
    CI_MERGE_REQUEST_DIFF_BASE_SHA=$HEALTHY step 1 gitlab/hotgate.yml hotgate-check
    step 1 gitlab/hotgate.yml hotgate-verdict
    grep -q rb_next hotgate.html || fail "no HTML report"
    grep -q rb_next hotgate.xml || fail "no JUnit report"
}

test_hook_checks_what_is_pushed() {
    git init -q --bare remote
    make_project
    git remote add origin ../remote
    cp "$REPOSITORY/ci/hooks/pre-push" .git/hooks/
    expect 0 git push origin "$HEALTHY:refs/heads/main"
    says "is not checked"
    expect 0 git push origin "$HEALTHY:refs/heads/copy"
    expect 1 git push origin main
    says rb_next

    # An uncommitted fix must not let the regressed commit through.
    git checkout -q "$HEALTHY" -- alloc.in
    expect 1 git push origin main:feature
    says rb_next
    [ "$(git worktree list | wc -l)" -eq 1 ] || fail "a work tree was left behind"
    expect 0 git push origin :copy
}

test_workflows_pass_actionlint() {
    command -v actionlint >/dev/null || skip "actionlint is missing"
    git init -q
    mkdir -p .github/workflows tools/hotgate/ci/github
    cp "$REPOSITORY"/ci/github/workflow*.yml .github/workflows/
    cp "$REPOSITORY/ci/github/action.yml" tools/hotgate/ci/github/
    expect 0 actionlint
}

run_tests
