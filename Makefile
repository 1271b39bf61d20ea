PYTHON ?= python3
BIN := .venv/bin
FLOORS := .venv-floors

.PHONY: reports test hunt test-floors lint verify reference clean

reports: .venv/.ready
	$(BIN)/howsure build

test: .venv/.dev-ready
	$(BIN)/pytest -q -n auto --dist worksteal

hunt: .venv/.dev-ready
	$(BIN)/pytest -q -n auto --dist worksteal tests/hunts --seeds 30

test-floors: $(FLOORS)/.ready
	$(FLOORS)/bin/pytest -q -n auto --dist worksteal

lint: .venv/.dev-ready
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

verify: .venv/.ready
	$(BIN)/howsure verify

reference: .venv/.ready
	PYTHONPATH=scripts $(BIN)/python -m reference

clean:
	rm -rf .venv $(FLOORS) .hypothesis .import_linter_cache .mypy_cache .pytest_cache .ruff_cache

.venv/.ready: pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --constraint constraints.txt --editable .
	touch $@

.venv/.dev-ready: .venv/.ready
	$(BIN)/pip install --quiet --constraint constraints.txt --editable ".[dev]"
	touch $@

$(FLOORS)/.ready: pyproject.toml tests/floors.py
	$(PYTHON) -m venv $(FLOORS)
	$(FLOORS)/bin/python tests/floors.py > $(FLOORS)/floors.txt
	$(FLOORS)/bin/pip install --quiet --constraint $(FLOORS)/floors.txt --editable ".[dev]"
	touch $@
