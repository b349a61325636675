name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  test:
    name: ${{ matrix.name }}
    runs-on: ${{ matrix.os }}
    timeout-minutes: 45
    strategy:
      fail-fast: false
      matrix:
        include:
          - { name: linux, os: ubuntu-latest, python: "3.11", command: bash .ci/run }
          - { name: python-3.13, os: ubuntu-latest, python: "3.13", command: python scripts/test tests suites }
          - { name: lowest, os: ubuntu-latest, python: "3.11", command: python scripts/test --lowest tests suites }
          - { name: macos, os: macos-latest, python: "3.13", command: python scripts/test suites libdoc }
          - { name: windows, os: windows-latest, python: "3.13", command: python scripts/test suites libdoc }
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: ${{ matrix.python }}
          cache: pip
          cache-dependency-path: constraints.txt
      - uses: actions/setup-node@v4
        with:
          node-version: 22
      - run: ${{ matrix.command }}
      - uses: actions/upload-artifact@v4
        if: ${{ !cancelled() }}
        with:
          name: results-${{ matrix.name }}
          path: |
            results/*.html
            results/*.xml
            results/**/*.png
