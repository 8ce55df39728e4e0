PYTHON ?= python3
BIN := .venv/bin

.PHONY: setup demo test lint e2e bench diff docs lock

setup: .venv/.installed

.venv/.installed: pyproject.toml requirements.lock
	test -x $(BIN)/python || $(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --constraint requirements.lock --editable .
	touch $@

.venv/.dev-installed: .venv/.installed
	$(BIN)/python -m pip install --quiet --constraint requirements.lock --editable '.[dev,cluster,judge]'
	touch $@

demo: .venv/.installed
	@$(BIN)/auditor demo

test: .venv/.dev-installed
	$(BIN)/pytest -q -n auto

lint: .venv/.dev-installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

e2e: .venv/.dev-installed
	bash tests/e2e/run.sh

bench: .venv/.installed
	@test -n "$(BENCH)" || { echo "usage: make bench BENCH=FOLDER"; exit 2; }
	$(BIN)/python -B benchmarks/accuracy.py "$(BENCH)"

diff:
	@test -n "$(LOGS)" || { echo "usage: make diff LOGS=FOLDER [BASE=REV] [NEW=REV]"; exit 2; }
	@test -x $(BIN)/python || $(MAKE) setup
	@$(BIN)/python -B benchmarks/diff.py "$(LOGS)" $(if $(BASE),--base "$(BASE)") $(if $(NEW),--new "$(NEW)")

docs: .venv/.installed
	$(BIN)/python -B docs/generate.py

lock: .venv/.dev-installed
	$(BIN)/python -m pip list --format=freeze --exclude-editable --exclude pip --exclude setuptools > requirements.lock
