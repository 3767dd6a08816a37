PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo test test-bounds lint bench

demo: .venv/.has-base
	$(BIN)/rk demo

test: .venv/.has-test
	$(BIN)/pytest -q -n auto --maxprocesses 4 --dist loadfile

# A warm cache would silently keep the unchecked loops, so this run has its own.
test-bounds: export NUMBA_BOUNDSCHECK = 1
test-bounds: export NUMBA_CACHE_DIR = $(CURDIR)/.venv/bounds-cache
test-bounds: test

lint: .venv/.has-lint .venv/.has-test
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# make bench SUITES="gram svm"
bench: .venv/.has-peers
	$(BIN)/python -m benchmarks $(SUITES)

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/.has-%: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable ".$(if $(filter base,$*),,[$*])"
	touch $@

.PRECIOUS: .venv/.has-%
