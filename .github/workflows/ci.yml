name: Test and publish

on:
  push:
    branches: [main]
  pull_request:
  workflow_dispatch:

permissions:
  contents: read

jobs:
  test:
    runs-on: ubuntu-latest
    timeout-minutes: 30
    strategy:
      matrix:
        python: ["3.11", "3.14"]
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: ${{ matrix.python }}
          cache: pip
      - run: .ci/run

  # The route without make, as docs/reports.md gives it.
  other-systems:
    runs-on: ${{ matrix.os }}
    timeout-minutes: 60
    strategy:
      fail-fast: false
      matrix:
        os: [windows-latest, macos-15-intel]
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.13" # the last with a numba for Intel Macs
          cache: pip
      - run: python -m pip install --editable ".[test]"
      - run: python -m playwright install chromium
      - name: Say where Chromium is
        shell: python
        run: |
          import os
          from playwright.sync_api import sync_playwright
          with sync_playwright() as playwright, open(os.environ["GITHUB_ENV"], "a", encoding="utf-8") as file:
              print(f"CHROMIUM={playwright.chromium.executable_path}", file=file)
      - run: python -m pytest --numprocesses auto --maxprocesses 4 --dist loadfile

  lowest-versions:
    runs-on: ubuntu-latest
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - run: python -m pip install uv
      - run: uv venv
      # Without the rivals extra, whose own floors would lift ours. Its tests skip.
      - run: uv pip install --resolution lowest-direct --editable ".[dask]"
      - run: uv pip install hypothesis jupyterlab playwright pytest pytest-xdist
      - run: .venv/bin/python -m pytest --numprocesses auto --maxprocesses 4 --dist loadfile

  publish:
    if: github.ref == 'refs/heads/main'
    needs: test
    runs-on: ubuntu-latest
    timeout-minutes: 120
    concurrency: pages
    permissions:
      contents: read
      pages: write
      id-token: write
    environment:
      name: github-pages
      url: ${{ steps.deploy.outputs.page_url }}
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
          cache: pip
      - run: make reports
      - uses: actions/upload-pages-artifact@v3
        with:
          path: reports
      - id: deploy
        uses: actions/deploy-pages@v4
