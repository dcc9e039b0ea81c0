PYTHON ?= python3
BIN := .venv/bin

.PHONY: run test lint bench wine package

run: .venv/run.done
	$(BIN)/foretask

# Desktop tests mostly wait for applications, so one worker more than a small machine has cores pays.
test: .venv/test.done
	$(BIN)/pytest -q -m alone
	$(BIN)/pytest -q -m 'not alone' -n 3 --dist worksteal

lint: .venv/test.done
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	for system in linux win32 darwin; do $(BIN)/mypy --platform $$system || exit; done
	$(BIN)/lint-imports

bench: .venv/test.done
	packaging/system-packages/install.sh bench
	$(BIN)/python -m tests.benchmarks $(ARGS)

# The Windows back end against Qt's own UI Automation provider. It is slow, so `test` leaves it out.
wine:
	packaging/system-packages/install.sh wine
	PYTHON=$(PYTHON) tests/contract/wine/run.sh -q tests/contract -k real

# In an environment of its own, so that only what the wheel needs can be frozen.
package:
	PYTHON=$(PYTHON) packaging/system-packages/install.sh run
	packaging/system-packages/install.sh package
	$(PYTHON) -m venv build/venv
	build/venv/bin/python -m pip install --quiet --constraint constraints.txt '.[package]'
	build/venv/bin/python packaging/build.py

.venv/run.done: pyproject.toml constraints.txt packaging/system-packages/run.txt
	PYTHON=$(PYTHON) packaging/system-packages/install.sh run
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --constraint constraints.txt --editable .
	touch $@

.venv/test.done: .venv/run.done packaging/system-packages/test.txt
	packaging/system-packages/install.sh test
	$(BIN)/python -m pip install --quiet --constraint constraints.txt --editable '.[dev]'
	touch $@
