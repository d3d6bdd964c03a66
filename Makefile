PYTHON ?= python3

.PHONY: demo test lint

demo: .venv-demo/installed
	.venv-demo/bin/rejoinder demo --out demo-model --force

test: .venv/installed
	.venv/bin/pytest

lint: .venv/installed
	.venv/bin/ruff check .
	.venv/bin/ruff format --check .
	.venv/bin/mypy

.venv/installed: EXTRAS = [dev]
.venv/installed .venv-demo/installed: pyproject.toml constraints.txt
	$(PYTHON) -m venv $(@D)
	$(@D)/bin/pip install --quiet --constraint constraints.txt --editable ".$(EXTRAS)"
	touch $@
