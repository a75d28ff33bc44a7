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
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - uses: astral-sh/setup-uv@v10.3.2
      # 3.9 is for transformers 4.46. hubtok finds it through uv.
      - run: |
          uv python install 3.9 3.11
          echo "PYTHON=$(uv python find --managed-python 3.11)" >> "$GITHUB_ENV"
      - run: .ci/run
