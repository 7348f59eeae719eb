# What scripts/test leaves out: macOS, Windows, and the build with the fastembed feature.
name: Other builds

on:
  push:
    branches: [main]
  pull_request:
  workflow_dispatch:

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: true

defaults:
  run:
    shell: bash

env:
  RUSTUP_TOOLCHAIN: "1.95.0"

jobs:
  fastembed:
    runs-on: ubuntu-24.04
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal --no-self-update
      - run: scripts/test-fastembed

  test:
    name: ${{ matrix.runner }}
    strategy:
      fail-fast: false
      matrix:
        include:
          - { runner: macos-15, binary: tacit, mcp: .tools/mcp/bin/python }
          - { runner: windows-2025, binary: tacit.exe, mcp: .tools/mcp/python.exe, python: python }
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 120
    env:
      PYTHON: ${{ matrix.python }}
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - uses: actions/setup-node@v6
        with:
          node-version: 22
          package-manager-cache: false
      - uses: mamba-org/setup-micromamba@v2
        with:
          init-shell: none
      - run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal --no-self-update
      - name: Install the official MCP client and Neovim
        run: |
          scripts/install-tool conda mcp python=3.13 pip
          ${{ matrix.mcp }} -m pip install --quiet "$(grep -o 'mcp==.*' scripts/install-mcp-client)"
          scripts/install-tool conda nvim nvim=0.12
      - name: Put Neovim where the tests look for it
        if: runner.os == 'Windows'
        run: cp -R .tools/nvim/Library/. .tools/nvim
      - run: cargo test --workspace --locked --no-fail-fast
      - name: Run the main job from each package
        if: ${{ !cancelled() }}
        run: |
          shopt -s nullglob
          scripts/package target/debug/${{ matrix.binary }}
          scripts/test-install dist/*.{tar.gz,zip,whl,tgz,vsix}
