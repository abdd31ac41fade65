# docs/building.md gives the same commands for a machine without make.
PYTHON ?= python3
BIN := .venv/bin
BOOK := .venv/requirements.installed
DEV := .venv/requirements-dev.installed
RUNTIME := _build/marker-runtime/sympy.zip

.PHONY: book lab test test-site test-install refresh pdf bench mutate clean

book: $(BOOK) $(RUNTIME)
	$(BIN)/jupyter-book build --warningiserror --keep-going .
	node booktools/typeset.mjs _build/html

lab: $(BOOK)
	$(BIN)/jupyter lab --config=booktools/jupyterlab/jupyter_lab_config.py

test: $(DEV)
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache
	$(BIN)/pytest -n auto --doctest-modules pcalib tests
	$(BIN)/pytest -n auto --dist loadfile --nbval --nbval-current-env chapters

# Needs Node.js and Chromium as well.
test-site: $(DEV) book node_modules/.package-lock.json
	npm run lint
	$(BIN)/pytest tests/browser

test-install: $(DEV)
	$(BIN)/pytest -m install

refresh: $(BOOK)
	$(BIN)/python -m booktools.refresh

pdf: $(DEV) book
	$(BIN)/python -m booktools.pdf

bench: $(DEV) book
	$(BIN)/python -m benchmarks.library
	$(BIN)/python -m benchmarks.coverage
	$(BIN)/python -m benchmarks.book
	$(BIN)/python -m benchmarks.marker

mutate: $(DEV)
	$(BIN)/python -m benchmarks.mutation

clean:
	rm -rf _build

# Stops with the advice $(2) if the interpreter $(1) is too old.
require = @$(1) -c 'import sys; sys.exit(sys.version_info < (3, 14) and "Python 3.14 or later is needed: $(2)")'

.venv/pyvenv.cfg:
	$(call require,$(PYTHON),try make PYTHON=python3.14)
	$(PYTHON) -m venv .venv

.venv/%.installed: %.txt | .venv/pyvenv.cfg
	$(call require,$(BIN)/python,delete the older .venv and run make again)
	$(BIN)/python -m pip install --quiet --disable-pip-version-check -r $< -e .
	touch $@

# Python for the browser, which marks the answers typed into the site.
$(RUNTIME): node_modules/.package-lock.json requirements.txt booktools/marker/bytecode.py | $(BOOK)
	$(BIN)/python -m booktools.marker.runtime

node_modules/.package-lock.json: package-lock.json
	npm ci
