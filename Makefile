PYTHON ?= python3
BIN := .venv/bin

LABEL_STUDIO := .venv-label-studio
LABEL_STUDIO_PORT ?= 8080
LABEL_STUDIO_DATA ?= label-studio-data

# Otherwise each of the tests' many processes compiles every module anew.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: install demo test label-studio

install: .venv/installed

demo: install
	$(BIN)/cellwarden demo

# One test process more than two cores, since much of a browser test is waiting.
test: install
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	OMP_NUM_THREADS=1 $(BIN)/pytest --numprocesses 3 --dist loadfile --no-loadscope-reorder

.venv/installed: pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet $(PIP_OPTIONS) --editable '.[dev]'
	$(BIN)/python -m compileall -q backend annotations app
	touch $@

# On loopback, and with no reports to its makers. Its projects are kept in LABEL_STUDIO_DATA.
label-studio: $(LABEL_STUDIO)/installed
	COLLECT_ANALYTICS=false LATEST_VERSION_CHECK=false SENTRY_DSN= FRONTEND_SENTRY_DSN= \
	$(LABEL_STUDIO)/bin/label-studio start --no-browser --internal-host 127.0.0.1 \
		--port $(LABEL_STUDIO_PORT) --data-dir '$(LABEL_STUDIO_DATA)'

# An environment of its own: the server pins older versions of what Cellwarden needs.
$(LABEL_STUDIO)/installed:
	$(PYTHON) -m venv $(LABEL_STUDIO)
	$(LABEL_STUDIO)/bin/pip install --quiet --no-compile 'label-studio~=1.23.2'
	touch $@
