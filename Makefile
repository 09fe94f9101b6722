PYTHON ?= python3
VENV := .venv
BIN := $(VENV)/bin

.PHONY: run quick test lint plugin bench

# With VAULT=~/Notes it watches that vault; without, it makes a demo vault and watches that.
run: $(VENV)/.installed
ifdef VAULT
	@$(BIN)/vaultagent run --vault "$(VAULT)"
else
	@$(BIN)/vaultagent demo
endif

# Bytecode is kept, since the tests start Python many times. They are handed out one at a time,
# because the longest come first.
PYTEST := PYTHONDONTWRITEBYTECODE= $(BIN)/pytest --numprocesses auto --maxprocesses 4 --maxschedchunk 1

quick: $(VENV)/.installed-dev
	$(PYTEST) -m "not (process or models or browser or slow)"

test: $(VENV)/.installed-dev
	$(PYTEST)

lint: $(VENV)/.installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy --strict
	$(BIN)/mypy --strict --platform win32 --cache-dir .mypy_cache/win32
	$(BIN)/lint-imports

# Needs Node. It lints the plugin, and checks that the committed main.js matches its source.
plugin: obsidian_plugin/node_modules/.installed
	cd obsidian_plugin && npm run --silent lint && node build.mjs --check

obsidian_plugin/node_modules/.installed: obsidian_plugin/package.json
	cd obsidian_plugin && npm install --silent
	@touch $@

# DATA is the folder of public benchmark data: see docs/benchmarks.md.
DATA ?= ../shared/data
bench: $(VENV)/.installed-dev
	$(BIN)/python -m tests.benchmarks --data "$(DATA)" $(ONLY)

$(BIN)/pip:
	@$(PYTHON) tools/check_python.py
	$(PYTHON) -m venv $(VENV)

$(VENV)/.installed: pyproject.toml | $(BIN)/pip
	@echo "Installing vaultagent into $(VENV); this takes a minute or two the first time."
	@$(BIN)/pip install --quiet --prefer-binary --editable .
	@touch $@

$(VENV)/.installed-dev: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --quiet --prefer-binary --editable ".[dev]"
	@touch $@ $(VENV)/.installed
