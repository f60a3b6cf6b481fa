PYTHON ?= python3
BIN := .venv/bin

.PHONY: run site test test-site test-web lint types bench

run: .venv/.installed
	$(BIN)/streamlit run streamlit_app.py $(ARGS)

site: .venv/.installed node_modules/.installed
	$(BIN)/python -m scripts.build_site

test: .venv/.installed-dev
	$(BIN)/pytest --numprocesses 2 --dist worksteal $(ARGS)

test-site: site .venv/.installed-dev
	$(BIN)/pytest --host=site --numprocesses 2 --dist worksteal tests/browser tests/site $(ARGS)

test-web:
	npm test

lint: .venv/.installed-dev node_modules/.installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache
	$(BIN)/python scripts/generate_types.py --check
	npm run lint

types: .venv/.installed
	$(BIN)/python scripts/generate_types.py

bench: .venv/.installed-dev node_modules/.installed
	$(BIN)/python -m benchmarks $(ARGS)

.venv/.installed: requirements.txt pyproject.toml
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 15) and "knnviz needs Python 3.15 or later. Name one, as in: make run PYTHON=python3.15")'
	$(PYTHON) -m venv --clear .venv
	$(BIN)/pip install --quiet --disable-pip-version-check --editable .
	touch $@

.venv/.installed-dev: .venv/.installed requirements-dev.txt
	$(BIN)/pip install --quiet --disable-pip-version-check --requirement requirements-dev.txt
	touch $@

node_modules/.installed: package-lock.json
	npm ci --no-audit --no-fund
	touch $@
