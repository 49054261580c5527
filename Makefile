PYTHON ?= python3
BIN := .venv/bin
INSTALL := $(BIN)/python -m pip install --quiet --disable-pip-version-check --constraint constraints.txt --editable

.PHONY: serve install test test-slow lint bench constraints

serve: install
	@$(BIN)/lockedroom serve $(ARGS)

install: .venv/.installed

test: .venv/.with-test
	$(BIN)/pytest --numprocesses auto --maxprocesses 4 --dist loadfile -m 'not slow and not servers' $(ARGS)

test-slow: .venv/.with-dev
	$(BIN)/pytest --numprocesses auto --maxprocesses 4 --dist loadfile -m slow $(ARGS)

lint: .venv/.with-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

bench: .venv/.with-bench
	$(BIN)/python -m benchmarks.$(NAME) $(ARGS)

# Pins the newest versions that work together, from an empty environment.
constraints:
	scratch=$$(mktemp -d) && $(PYTHON) -m venv $$scratch \
	  && $$scratch/bin/pip install --quiet --editable '.[dev,bench]' \
	  && $$scratch/bin/pip list --format=freeze --exclude lockedroom --exclude pip --exclude setuptools > constraints.txt \
	  && rm -r $$scratch

$(BIN)/pip:
	@$(PYTHON) -c 'import sys; sys.version_info < (3, 11) and sys.exit("Lockedroom needs Python 3.11 or later. Try: make PYTHON=python3.11")'
	$(PYTHON) -m venv .venv

.venv/.installed: pyproject.toml constraints.txt | $(BIN)/pip
	@echo "Installing into .venv; this takes a minute or two."
	@$(INSTALL) .
	@touch $@

.venv/.with-%: pyproject.toml constraints.txt | $(BIN)/pip
	@echo "Installing the $* tools into .venv."
	@$(INSTALL) '.[$*]'
	@touch $@ .venv/.installed
