PYTHON ?= python$(file <.python-version)
VENV := .venv
BIN := $(VENV)/bin

.PHONY: demo test lint install check-install galaxy galaxy-test clean

demo: install
	$(BIN)/cnvlet demo -o cnvlet-demo

test: $(VENV)/.test
	$(BIN)/pytest

# mypy cannot follow an editable install's renamed folders, so it is shown links to them.
lint: $(VENV)/.lint
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	mkdir -p .typecheck/cnvlet
	for part in tools shared models; do ln -sfn ../../$$part .typecheck/cnvlet/$$part; done
	MYPYPATH=.typecheck $(BIN)/mypy --strict -p cnvlet

install: $(VENV)/.installed

check-install:
	PYTHON=$(PYTHON) .ci/check-install

galaxy: install
	PYTHON=$(PYTHON) PATH="$(abspath $(BIN)):$$PATH" galaxy_wrappers/server/serve

galaxy-test: install
	PYTHON=$(PYTHON) PATH="$(abspath $(BIN)):$$PATH" galaxy_wrappers/server/check

# Not .galaxy, which holds the histories of `make galaxy`.
clean:
	rm -rf $(VENV) .typecheck .mypy_cache .ruff_cache .pytest_cache build dist *.egg-info cnvlet-demo examples
	rm -rf galaxy_wrappers/tools/test-data

$(VENV)/.installed: setup.cfg pyproject.toml
	$(PYTHON) -m venv $(VENV)
	$(BIN)/pip install --quiet --editable .
	touch $@

$(VENV)/.test $(VENV)/.lint: $(VENV)/.installed
	$(BIN)/pip install --quiet --editable ".[$(subst .,,$(@F))]"
	touch $@
