# Runs a CUDA program's tests with no GPU. Findings appear on their lines in a pull request, and the page is an artifact.
#
# Copy this to .github/workflows/, and name your sources in the step "Run the tests". In the repository's settings, set
# the variable WARPSCOPE_REPOSITORY to the OWNER/NAME that you take warpscope from, and WARPSCOPE_COMMIT to a commit.
name: Kernel tests

on: [push, pull_request]

permissions:
  contents: read
  security-events: write # For the findings. A private repository also needs code scanning, and `actions: read`.

jobs:
  kernels:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v4
      - uses: actions/checkout@v4
        with:
          repository: ${{ vars.WARPSCOPE_REPOSITORY }}
          ref: ${{ vars.WARPSCOPE_COMMIT }}
          path: .warpscope
      - name: Install the packages that warpscope needs
        run: .warpscope/scripts/install-packages .warpscope/scripts/packages.txt

      # A failing test must not keep the build out of the cache, so it is saved in a step of its own.
      - id: built
        uses: actions/cache/restore@v4
        with:
          path: ~/warpscope
          key: warpscope-ubuntu-24.04-${{ vars.WARPSCOPE_COMMIT }}
      - name: Build warpscope
        if: steps.built.outputs.cache-hit != 'true'
        run: |
          .warpscope/scripts/build
          cmake --install .warpscope/build --prefix ~/warpscope
      - if: steps.built.outputs.cache-hit != 'true'
        uses: actions/cache/save@v4
        with:
          path: ~/warpscope
          key: ${{ steps.built.outputs.cache-primary-key }}

      # This fails if the program does, if an error is found, or if a budget is broken.
      - name: Run the tests
        run: ~/warpscope/bin/warpscope run tests/kernels.cu --max-bank-conflicts 0 --sarif warpscope.sarif --html warpscope.html

      - name: Upload the page
        if: ${{ !cancelled() && hashFiles('warpscope.html') != '' }}
        uses: actions/upload-artifact@v4
        with:
          name: warpscope-page
          path: warpscope.html
      - name: Upload the findings
        if: ${{ !cancelled() && hashFiles('warpscope.sarif') != '' }}
        uses: github/codeql-action/upload-sarif@v4
        with:
          sarif_file: warpscope.sarif
          category: warpscope
