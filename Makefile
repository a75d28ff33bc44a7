# `make` needs only Python 3.11 or later: everything else is installed into .venv.
PYTHON ?= python3
BIN := .venv/bin
ENV := .venv/installed
VERSIONS := 4.46.3 4.57.6 5.0.0 latest

# The tests start hundreds of Pythons, which should not each compile the same modules.
unexport PYTHONDONTWRITEBYTECODE

# Runs tests/bundles on a version of transformers, with further arguments for pytest.
on_transformers = \
	python=$$($(BIN)/python -m hubtok.environments $(1) pytest pytest-xdist hypothesis cloudpickle sentencepiece protobuf) && \
	"$$python" -m pytest -n auto tests/bundles $(2)

.PHONY: all render check docs lint test test-slow test-oldest test-all test-exhaustive test-matrix test-stack test-lowest bench publish clean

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

docs: $(ENV)
	$(BIN)/python scripts/write_reference.py

lint: $(ENV)
	$(BIN)/ruff check . .github
	$(BIN)/ruff format --check . .github
	$(BIN)/lint-imports --no-cache
	$(BIN)/mypy
	$(BIN)/mypy bundles/*/tokenization_*.py

test: $(ENV)
	$(BIN)/pytest -n auto -m 'not slow and not exhaustive'

# Whole commands from end to end, installs of hubtok itself, and the examples in the docs.
test-slow: $(ENV)
	$(BIN)/pytest -n auto -m 'slow and not exhaustive'

# The bundles' quick tests, on the oldest supported transformers and Python.
test-oldest: $(ENV)
	$(call on_transformers,$(firstword $(VERSIONS)),-m 'not slow and not exhaustive')

test-all: test test-slow test-exhaustive test-matrix test-stack

# Public models, every version of transformers, and large sweeps.
test-exhaustive: $(ENV)
	$(BIN)/pytest -n auto -m exhaustive

# The bundles' own tests, on each supported transformers.
test-matrix: $(addprefix test-matrix-,$(VERSIONS))

test-matrix-%: $(ENV)
	$(call on_transformers,$*)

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
