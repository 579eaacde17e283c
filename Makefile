PYTHON ?= python3
BIN := .venv/bin

.PHONY: install demo test

install: .venv/installed

demo: install
	$(BIN)/cellwarden demo

test: install
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BIN)/pytest

.venv/installed: pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --editable '.[dev]'
	touch $@
