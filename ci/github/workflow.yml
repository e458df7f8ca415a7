# Copy to .github/workflows/hotgate.yml. It expects hotgate's source in tools/hotgate.
name: hotgate
on:
  pull_request:
  workflow_dispatch:
permissions:
  contents: read
jobs:
  check:
    if: github.event_name == 'pull_request'
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
        with: { fetch-depth: 0, submodules: recursive }
      - uses: ./tools/hotgate/ci/github

  # Run by hand. Its artifact holds baselines/, to be committed.
  record:
    if: github.event_name == 'workflow_dispatch'
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
        with: { submodules: recursive }
      - uses: ./tools/hotgate/ci/github
        with: { mode: record }
