PYTHON ?= python3
BIN := .venv/bin
INSTALL := $(BIN)/python -m pip install --quiet --disable-pip-version-check --constraint constraints.txt
PYTEST := $(BIN)/python -m pytest --numprocesses auto --dist worksteal

.PHONY: run test test-slow test-postgresql lint benchmark constraints

run: .venv/.installed
	$(BIN)/cpf serve --demo

test: .venv/.installed-test
	$(PYTEST) -m 'not slow' $(TESTS)

# The tests that start processes or a browser.
test-slow: .venv/.installed-test
	$(PYTEST) -m slow $(TESTS)

# The tests that could differ on PostgreSQL, slow ones too, on a throwaway server. It needs Debian's pg_virtualenv.
test-postgresql: .venv/.installed-test
	pg_virtualenv -t -o fsync=off env DATABASE_URL=postgresql:///postgres $(PYTEST) -m databases $(TESTS)

lint: .venv/.installed-lint
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	CPF_HOME=.mypy_cache/home $(BIN)/mypy
	$(BIN)/lint-imports

benchmark: .venv/.installed-test .venv/.installed-benchmark
	$(BIN)/python -m benchmarks

# Pins the newest versions that pyproject.toml allows. Use the oldest supported Python, which is Debian 12's 3.11.2.
constraints:
	$(PYTHON) -m venv --clear .venv/newest
	.venv/newest/bin/python -m pip install --quiet --editable '.[test,lint,benchmark]'
	.venv/newest/bin/python -m pip freeze --exclude-editable > constraints.txt
	rm -r .venv/newest

$(BIN)/pip:
	$(PYTHON) -m venv .venv

.venv/.installed: pyproject.toml constraints.txt | $(BIN)/pip
	@echo "Installing CPF into .venv"
	$(INSTALL) --editable .
	@touch $@

.venv/.installed-%: .venv/.installed
	$(INSTALL) --editable '.[$*]'
	@touch $@
