# Needs only Python 3.11 or later. Each target sets up .venv first.

RECENT = -c 'import sys; sys.exit(sys.version_info < (3, 11))'
PYTHON ?= $(shell for p in python3 python3.13 python3.12 python3.11 python; do \
	$$p $(RECENT) 2>/dev/null && echo $$p && break; done)
VENV ?= .venv
BIN = $(VENV)/bin
REPORT = $(BIN)/python -m alauc report --out reports
FRESH_CACHE = $(CURDIR)/.reproduce

.PHONY: reports test reproduce notebooks results clean

# Every HTML report, from the shipped results.
reports: $(VENV)/.reports
	$(REPORT) $(ARGS)

test: $(VENV)/.test
	$(BIN)/python -m ruff check
	$(BIN)/python -m ruff format --check
	$(BIN)/python -m mypy
	$(BIN)/python -m pytest --numprocesses auto --maxprocesses 4 --dist loadfile $(ARGS)

# The same reports with every curve computed afresh. If interrupted it resumes from its own cache.
# Notebooks take turns, since they share trials and each uses every core.
reproduce: $(VENV)/.reports
	ALAUC_REUSE=0 ALAUC_CACHE="$(FRESH_CACHE)" $(REPORT) --jobs 1 $(ARGS)
	rm -rf "$(FRESH_CACHE)"

# The reports, and what the repository keeps of them: notebooks/*.ipynb, figures/ and the docs' quotes.
notebooks: $(VENV)/.reports
	$(REPORT) --update-notebooks --figures figures $(ARGS)

# data/results, from the trials that the notebooks ask for. It computes what is stale or missing.
results: $(VENV)/.reports
	rm -f .requests
	ALAUC_REQUESTS="$(CURDIR)/.requests" $(REPORT) --jobs 1
	$(BIN)/python -m alauc ship .requests
	rm .requests

clean:
	rm -rf .requests reports dist "$(FRESH_CACHE)"

$(VENV)/.created:
	@test -n "$(PYTHON)" || { echo "alauc needs Python 3.11 or later: make PYTHON=/path/to/python"; exit 1; }
	$(PYTHON) -m venv $(VENV)
	touch $@

$(VENV)/.reports: pyproject.toml | $(VENV)/.created
	$(BIN)/python -m pip install --quiet --disable-pip-version-check --editable ".[rivals]"
	touch $@

$(VENV)/.test: pyproject.toml | $(VENV)/.created
	$(BIN)/python -m pip install --quiet --disable-pip-version-check --editable ".[test]"
	touch $@ $(VENV)/.reports
