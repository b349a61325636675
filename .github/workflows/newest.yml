# Shows whether the upper bounds in pyproject.toml can move, and whether a release inside them has broken us.
name: Newest releases

on:
  schedule:
    - cron: "23 4 * * 1"
  workflow_dispatch:

permissions:
  contents: read

jobs:
  newest:
    runs-on: ubuntu-latest
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.13"
      - run: python scripts/test --newest tests suites libdoc
      - uses: actions/upload-artifact@v4
        if: ${{ !cancelled() }}
        with:
          name: results-newest
          path: |
            results/*.html
            results/*.xml
            results/**/*.png
