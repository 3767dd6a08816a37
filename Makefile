PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo test test-bounds lint api bench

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

# pdoc follows each package's __all__, which also leads it to rational_kernels.plots. Left to
# itself it omits methods inherited from private bases, such as SVC.fit, and constants' docstrings.
define API_SCRIPT
import inspect
import pathlib
import pdoc

PACKAGES = ("wfst", "svm", "rational_kernels")

def is_shown(member):
    ours = member.taken_from[0].partition(".")[0] in PACKAGES
    # Fields are described under their class's Args.
    field = member.kind == "variable" and member.source_lines is None
    return ours and not field and not member.name.endswith("_request")

pdoc.render.configure(docformat="google", show_source=False)
for module in map(pdoc.doc.Module.from_name, PACKAGES):
    # pdoc looks names up in the module's dict, where lazily imported ones may be missing.
    vars(module.obj).update({name: getattr(module.obj, name) for name in module.obj.__all__})
    for kind in module.classes:
        kind.own_members = list(filter(is_shown, kind.members.values()))
    for constant in module.variables:
        constant.docstring = inspect.getdoc(constant.default_value) or ""
pdoc.pdoc(*PACKAGES, output_directory=pathlib.Path("build/api"))
endef

api: export SCRIPT = $(API_SCRIPT)
api: .venv/.has-lint .venv/.has-plot
	rm -rf build/api
	$(BIN)/python -c "$$SCRIPT"

# make bench SUITES="gram svm"
bench: .venv/.has-peers
	$(BIN)/python -m benchmarks $(SUITES)

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/.has-%: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable ".$(if $(filter base,$*),,[$*])"
	touch $@

.PRECIOUS: .venv/.has-%
