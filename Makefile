# Each target sets up what it needs in .venv. All that it takes is Python 3.11 or later, git and make.
PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
INSTALL := $(BIN)/python -m pip install --quiet --constraint constraints.txt --editable

.PHONY: run test lint test-real test-agents test-model test-wheel bench docs screenshots

run: $(VENV)/.has-app
	$(BIN)/llmtui

test: $(VENV)/.has-dev
	$(BIN)/pytest -q -n auto

lint: $(VENV)/.has-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-logo

# Third-party hooks and the official SDKs. Needs npm.
test-real: $(VENV)/.has-dev $(VENV)/.has-real .real/node_modules/.bin/cc-safety-net .real/sdks/node_modules/ai
	$(BIN)/pytest -q -n auto -m real

# Claude Code, Codex, Gemini CLI and Copilot CLI, each offline in a sandbox. Needs Linux, npm, bubblewrap and tmux.
test-agents: $(VENV)/.has-dev
	$(BIN)/python -m conformance.packages
	$(BIN)/pytest -q -n auto --dist worksteal -m agents

# Starts Ollama with a small real model. Downloads about 1 GB the first time.
test-model: $(VENV)/.has-dev $(VENV)/.has-real
	$(BIN)/pytest -q -m model

# Builds the wheel, and uses it outside the checkout.
test-wheel: $(VENV)/.has-dev $(VENV)/.has-real
	$(BIN)/pytest -q -m wheel

# All benchmarks, or some: make bench PARTS="runs gate"
bench: $(VENV)/.has-dev $(VENV)/.has-real .real/node_modules/.bin/cc-safety-net
	$(BIN)/python -m benchmarks $(PARTS)

docs: $(VENV)/.has-dev
	$(BIN)/python -m scripts.reference

screenshots: $(VENV)/.has-dev
	$(BIN)/python -m scripts.screenshots

$(BIN)/python:
	$(PYTHON) -m venv $(VENV)

$(VENV)/.has-app: pyproject.toml constraints.txt | $(BIN)/python
	$(INSTALL) .
	touch $@

$(VENV)/.has-%: pyproject.toml constraints.txt | $(BIN)/python
	$(INSTALL) '.[$*]'
	touch $@

.real/node_modules/.bin/cc-safety-net:
	npm install --silent --no-audit --no-fund --ignore-scripts --prefix .real cc-safety-net@2.4.5

.real/sdks/node_modules/ai:
	npm install --silent --no-audit --no-fund --ignore-scripts --prefix .real/sdks ai@6.0.347 @ai-sdk/anthropic@3.0.146
