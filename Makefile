# `make` needs only Python 3.11 or later: everything else is installed into .venv.
PYTHON ?= python3
BIN := .venv/bin
ENV := .venv/installed
VERSIONS := 4.46.3 4.57.6 5.0.0 latest

# The tests start hundreds of Pythons, which should not each compile the same modules.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: all render check lint test test-slow test-matrix test-stack test-lowest bench publish clean

all: render
	$(BIN)/hubtok validate

$(ENV): pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --disable-pip-version-check --editable '.[dev]'
	touch $@

render: $(ENV)
	$(BIN)/hubtok render

check: $(ENV)
	$(BIN)/hubtok render --check

lint: $(ENV)
	$(BIN)/ruff check . .github
	$(BIN)/ruff format --check . .github
	$(BIN)/lint-imports --no-cache
	$(BIN)/mypy
	$(BIN)/mypy bundles/*/tokenization_*.py

test: $(ENV)
	$(BIN)/pytest -n auto -m 'not slow and not exhaustive'

# Installs of hubtok itself, public models, and validation on every supported transformers.
test-slow: $(ENV)
	$(BIN)/pytest -n auto -m slow

# The bundles' own tests, on each supported transformers.
test-matrix: $(addprefix test-matrix-,$(VERSIONS))

test-matrix-%: $(ENV)
	python=$$($(BIN)/python -m hubtok.environments $* pytest pytest-xdist hypothesis cloudpickle sentencepiece protobuf) && \
		"$$python" -m pytest -n auto tests/bundles

# The quick tests, on the lowest versions that pyproject.toml declares for what hubtok needs.
test-lowest: $(ENV)
	$(BIN)/python scripts/lowest.py .envs/lowest
	.envs/lowest/bin/python -m pytest -n auto -m 'not slow and not exhaustive'

-include tests/stack/stack.mk

bench: $(ENV)
	$(BIN)/python scripts/bench.py $(BENCH)

publish: $(ENV)
	$(BIN)/python .github/actions/publish/publish.py

clean:
	rm -rf .venv .envs build dist
