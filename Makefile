PYTHON ?= python3

.PHONY: demo test lint

demo: .venv-demo/installed
	.venv-demo/bin/rejoinder demo --out demo-model --force

test: .venv/installed
	OMP_NUM_THREADS=1 .venv/bin/pytest --numprocesses 2 --dist loadfile

lint: .venv/installed
	.venv/bin/ruff check .
	.venv/bin/ruff format --check .
	.venv/bin/mypy
	.venv/bin/lint-imports

.venv/installed: EXTRAS = [dev]
.venv/installed .venv-demo/installed: pyproject.toml constraints.txt
	$(PYTHON) -m venv $(@D)
	$(@D)/bin/pip install --quiet --no-compile --constraint constraints.txt --editable ".$(EXTRAS)"
	touch $@
