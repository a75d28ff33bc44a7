# The parts of `make test-all` that CI leaves out. A new release of transformers shows here first.
name: All tests

on:
  schedule:
    - cron: "17 3 * * 1"
  workflow_dispatch:

permissions:
  contents: read

jobs:
  test:
    runs-on: ubuntu-latest
    timeout-minutes: 90
    strategy:
      fail-fast: false
      matrix:
        target: [test-exhaustive, test-matrix, test-stack]
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - uses: astral-sh/setup-uv@v10.3.2
      - run: |
          uv python install 3.9 3.11
          echo "PYTHON=$(uv python find --managed-python 3.11)" >> "$GITHUB_ENV"
      # The tests take actionlint and the newest Python from conda-forge.
      - uses: mamba-org/setup-micromamba@v2
      - run: .ci/run "$TARGET"
        env:
          TARGET: ${{ matrix.target }}
