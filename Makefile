PYTHON ?= python3
BIN := .venv/bin
INSTALL := $(BIN)/python -m pip install --quiet --disable-pip-version-check -c constraints.txt

.PHONY: run test lint bench

run: .venv/run
	$(BIN)/loadstone

test: .venv/dev
	$(BIN)/pytest -n 2 --dist loadfile

lint: .venv/dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# FOLDER=path times your own files in place of the simulated 500 stocks.
bench: .venv/bench
	$(BIN)/python -m benchmarks $(if $(FOLDER),--folder "$(FOLDER)") $(ONLY)

$(BIN)/python:
	@$(PYTHON) -c 'import sys; (3, 11) <= sys.version_info[:2] <= (3, 14) or sys.exit("The pinned packages need Python 3.11 to 3.14, and this is %d.%d: try make run PYTHON=python3.14" % sys.version_info[:2])'
	$(PYTHON) -m venv .venv

# Each of these files records that its packages are installed.
.venv/run: pyproject.toml constraints.txt | $(BIN)/python
	@echo "Installing Loadstone into .venv; the first time takes a minute or two."
	$(INSTALL) -e .
	@$(BIN)/python -m compileall -q loadstone loadstone_cli dashboard pipeline
	@touch $@

.venv/dev: pyproject.toml constraints.txt | $(BIN)/python
	$(INSTALL) -e ".[dev]"
	@touch .venv/run $@

.venv/bench: pyproject.toml constraints.txt | $(BIN)/python
	$(INSTALL) -e ".[dev,bench]"
	@touch .venv/run .venv/dev $@
