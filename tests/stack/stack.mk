# The bundles in the libraries that people use them with. It needs Node.js and npm too.
# To run a part: make test-stack STACK='-k rwkv7'
STACK_ENV := .envs/stack
# Python compiles only the modules that are imported, and each only once.
STACK_PYTHON := PYTHONDONTWRITEBYTECODE= $(STACK_ENV)/bin/python
STACK_PIP := $(STACK_PYTHON) -m pip install --quiet --disable-pip-version-check --no-compile

.PHONY: test-stack

test-stack: $(STACK_ENV)/installed
	$(STACK_PYTHON) -m pytest tests/stack -n 2 --dist worksteal $(STACK)

# torch comes first, so that nothing else chooses its build. xgrammar would bring triton, which only GPUs need.
# transformers does not take tokenizers 1.0, so that gets a folder of its own.
$(STACK_ENV)/installed: tests/stack/requirements.txt tests/stack/package.json tests/stack/stack.mk
	$(PYTHON) -m venv --clear $(STACK_ENV)
	$(STACK_PIP) torch==2.13.0
	$(STACK_PIP) --requirement tests/stack/requirements.txt
	$(STACK_PIP) --no-deps xgrammar==0.2.9
	$(STACK_PIP) --no-deps --target $(STACK_ENV)/tokenizers-1 tokenizers==1.0.0
	cp tests/stack/package.json $(STACK_ENV)
	npm install --prefix $(STACK_ENV) --no-package-lock --ignore-scripts --no-audit --no-fund --no-update-notifier
	touch $@
