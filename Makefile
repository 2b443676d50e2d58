PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
TORCH ?= torch==2.13.0

.PHONY: demo test lint check-install models

demo: $(VENV)/.base
	$(BIN)/otherwords paraphrase --input examples/sentences.txt

# The first two jobs use one core each, so they run side by side.
test:
	$(MAKE) --jobs 2 lint check-install
	OMP_NUM_THREADS=1 $(BIN)/pytest -q --numprocesses 2 --dist loadfile

check-install: | $(BIN)/python
	$(BIN)/python scripts/check_install.py

lint: $(VENV)/.dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache

# Rebuilds the shipped adapters in runs/ and copies them into the package. Safe to run again.
models: $(VENV)/.dev
	for recipe in $(addprefix judge-,1 2 3 4) $(addprefix paraphraser-,1 2 3 4 5) \
		fast-1 fast-2 fast-judge-1 fast-judge-2; do \
		$(BIN)/otherwords train $$recipe -o runs/$$recipe --resume || exit 1; \
	done
	for file in adapter.safetensors otherwords.json recipe.toml; do \
		cp runs/judge-4/$$file src/otherwords/models/judge/; \
		cp runs/paraphraser-5/$$file src/otherwords/models/paraphraser/; \
		cp runs/fast-2/$$file src/otherwords/models/fast/; \
		cp runs/fast-judge-2/$$file src/otherwords/models/fast-judge/; \
	done
	$(BIN)/otherwords train reviser-1 -o runs/reviser-1 --resume
	cd runs/reviser-1 && cp adapter.safetensors otherwords.json recipe.toml ../../src/otherwords/models/reviser/

$(BIN)/python:
	$(PYTHON) -m venv $(VENV)

$(VENV)/.base: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable .
	touch $@

$(VENV)/.dev: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet "$(TORCH)" --editable ".[train,serve,dev]"
	touch $@ $(VENV)/.base
