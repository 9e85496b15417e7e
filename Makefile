VERSION := $(shell cat .python-version)
PYTHON ?= python$(VERSION)
VENV := .venv
export PATH := $(CURDIR)/$(VENV)/bin:$(PATH)
export MLFLOW_DISABLE_TELEMETRY := true
BIN := $(CURDIR)/$(VENV)/bin
STORE := $(or $(MLFLOW_TRACKING_URI),sqlite:///$(CURDIR)/mlflow.db)
PORT ?= 5000

.PHONY: install demo repro test lint ui bundle lock

install: $(VENV)/.installed

$(VENV)/.installed: requirements.lock pyproject.toml .python-version
	grep -qs '^version = $(VERSION)' $(VENV)/pyvenv.cfg || $(PYTHON) -m venv --clear $(VENV)
	"$(BIN)/pip" install --quiet --no-deps --requirement requirements.lock
	"$(BIN)/pip" install --quiet --no-deps --editable .
	touch $@

# In a project of its own, so that this checkout stays set to FER2013.
demo: install
	rm -rf .demo
	"$(BIN)/mien" init .demo --experiment demo > /dev/null
	cd .demo && MLFLOW_TRACKING_URI="$(STORE)" "$(BIN)/dvc" repro
	@echo "DEMONSTRATION on drawn faces. The report is in .demo/reports, and 'make ui' shows the run."

repro: install
	"$(BIN)/dvc" repro

test: install
	"$(BIN)/pytest" --numprocesses 2 --dist loadfile

lint: install
	"$(BIN)/ruff" check .
	"$(BIN)/ruff" format --check .
	"$(BIN)/mypy"
	"$(BIN)/lint-imports"

# MLflow's job workers, which mien does not use, would take 1.7 GB.
ui: export MLFLOW_SERVER_ENABLE_JOB_EXECUTION := false
ui: install
	"$(BIN)/mlflow" ui --backend-store-uri "sqlite:///$(CURDIR)/mlflow.db" --host 127.0.0.1 --port $(PORT) --workers 1

bundle: install
	for name in ferplus fer2013; do \
	  "$(BIN)/dvc" exp run -S experiment=bundled_$$name && "$(BIN)/python" -m mien.training.bundle || exit 1; \
	done
	"$(BIN)/mien" configure

# Needs uv.
lock:
	uv pip compile --universal --upgrade --python-version $(VERSION) --all-extras --no-annotate --no-header pyproject.toml -o requirements.lock
