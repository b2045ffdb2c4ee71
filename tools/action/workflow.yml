# A nightly workflow, for a project that holds fz as a submodule in the folder fz.
name: fz
on:
  schedule:
    - cron: "17 3 * * *"
  workflow_dispatch:

permissions:
  contents: read
  security-events: write

jobs:
  fuzz:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v5
        with:
          submodules: true
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: "3.12"
      - run: pip install -e . ./fz/tools/pytest-fz

      # The cache keeps the cases and the known bugs. Leave it out if you commit them.
      - uses: actions/cache/restore@v4
        with:
          path: .llm-fuzz
          key: fz-${{ github.run_id }}-${{ github.run_attempt }}
          restore-keys: fz-
      - uses: ./fz/tools/action
        id: fz
        with:
          paths: tests
          model: openai:gpt-6.1-terra
          budget: "1"
          api-key: ${{ secrets.OPENAI_API_KEY }}
          fail: new
      - uses: actions/cache/save@v4
        if: always()
        with:
          path: .llm-fuzz
          key: fz-${{ github.run_id }}-${{ github.run_attempt }}

      - uses: github/codeql-action/upload-sarif@v4
        if: always() && steps.fz.outputs.sarif
        with:
          sarif_file: ${{ steps.fz.outputs.sarif }}
      - uses: actions/upload-artifact@v4
        if: always()
        with:
          name: fz
          path: .llm-fuzz
          include-hidden-files: true
