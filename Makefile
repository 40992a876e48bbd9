PYTHON ?= python3
BIN = .venv/bin

.PHONY: run quick test lint

run: .venv/installed
	$(BIN)/streamlit run app.py

quick: .venv/installed
	$(BIN)/pytest -n auto --dist loadfile -rfEs -m "not slow"

test: .venv/installed
	$(BIN)/pytest -n auto --dist loadfile -rfEs

lint: .venv/linters node_modules/.package-lock.json
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	npm run --silent lint

.venv/installed: requirements.txt pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install -r requirements.txt
	$(BIN)/python -m compileall -q cemcore
	touch $@

.venv/linters: .venv/installed
	$(BIN)/python -m pip install -e ".[lint]"
	touch $@

node_modules/.package-lock.json: package.json package-lock.json
	npm ci --no-audit --no-fund
	touch $@
