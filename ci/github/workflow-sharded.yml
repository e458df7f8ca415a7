# Copy to .github/workflows/hotgate.yml. It expects hotgate's source in tools/hotgate.
name: hotgate
on: pull_request
permissions:
  contents: read
jobs:
  check:
    runs-on: ubuntu-latest
    strategy:
      fail-fast: false
      matrix:
        shard: [1, 2, 3]
    steps:
      - uses: actions/checkout@v4
        with: { fetch-depth: 0, submodules: recursive }
      - uses: ./tools/hotgate/ci/github
        with:
          shard: ${{ matrix.shard }}/${{ strategy.job-total }}

  # The job to require: it also fails when a shard left no result.
  verdict:
    needs: check
    if: always()
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
        with: { submodules: recursive }
      - uses: ./tools/hotgate/ci/github
        with: { mode: merge }
