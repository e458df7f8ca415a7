name: hotgate
description: Fails a job when a function gets more expensive, and names the function.
inputs:
  mode:
    description: >-
      "check" compares with the base, "record" stores this runner's baselines, and "merge" gives
      one verdict from the results of a sharded check.
    default: check
  base:
    description: The commit to compare with. If empty, the stored baselines are used.
    default: ${{ github.event.pull_request.base.sha }}
  shard:
    description: This job's share of the workloads, such as 1/3.
    default: ""
  directory:
    description: The folder that holds workloads/.
    default: .
  artifact:
    description: The start of the artifacts' names. Each sharded check in a run needs its own.
    default: hotgate
runs:
  using: composite
  steps:
    - id: install
      shell: bash
      run: |
        cd "$GITHUB_ACTION_PATH/../.."
        command -v hotgate && exit
        ci/install-deps.sh build
        make -j"$(nproc)" install PREFIX="$RUNNER_TEMP/hotgate"
        echo "$RUNNER_TEMP/hotgate/bin" >>"$GITHUB_PATH"

    # Only on GitHub's own throwaway machines. Elsewhere hotgate uses what it is allowed.
    - if: runner.environment == 'github-hosted' && !job.container.id && inputs.mode != 'merge'
      shell: bash
      run: sudo sysctl kernel.perf_event_paranoid=1 || true

    - if: inputs.mode == 'merge'
      uses: actions/download-artifact@v4
      with:
        pattern: ${{ inputs.artifact }}-check-*
        path: ${{ runner.temp }}/hotgate-shards

    - id: run
      shell: bash
      working-directory: ${{ inputs.directory }}
      env:
        MODE: ${{ inputs.mode }}
        BASE: ${{ inputs.base }}
        SHARD: ${{ inputs.shard }}
      run: |
        out=$RUNNER_TEMP/hotgate-output
        rm -rf "$out" && mkdir "$out"
        reports=(--report "$out/report.html" --report "$out/result.json")
        case $MODE in
        check) hotgate check ${BASE:+--against "$BASE"} ${SHARD:+--shard "$SHARD"} "${reports[@]}" ;;
        merge) hotgate report "$RUNNER_TEMP"/hotgate-shards/*/result.json "${reports[@]}" ;;
        record)
          hotgate update
          cp -r baselines "$out"
          ;;
        *) echo "The mode must be check, record or merge." >&2 && exit 2 ;;
        esac

    - if: ${{ !cancelled() }}
      uses: actions/upload-artifact@v4
      with:
        name: ${{ inputs.artifact }}-${{ inputs.mode }}-${{ github.job }}-${{ strategy.job-index }}
        path: ${{ runner.temp }}/hotgate-output
        if-no-files-found: ignore
        overwrite: true
