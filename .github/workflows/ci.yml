name: CI

on:
  pull_request:
  push:
    branches: [main]

permissions:
  contents: read

jobs:
  check:
    runs-on: ubuntu-latest
    timeout-minutes: 30
    strategy:
      fail-fast: false
      matrix:
        targets: [lint check test, test-matrix, test-slow, test-stack]
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: actions/setup-python@v5
        with:
          # The last is the default; 3.9 is for transformers 4.46.
          python-version: |
            3.9
            3.11
      - run: xargs .ci/run <<< "$TARGETS"
        env:
          TARGETS: ${{ matrix.targets }}
