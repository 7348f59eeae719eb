# A tag such as v0.1.0 builds every package, runs the main job from each on its own system, and drafts a release.
# A run that is started by hand stops before the release.
name: Release

on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

defaults:
  run:
    shell: bash

env:
  RUSTUP_TOOLCHAIN: "1.95.0"

jobs:
  package:
    name: ${{ matrix.target }}
    strategy:
      fail-fast: false
      matrix:
        # Linux builds in Debian 12, as a binary from the runner itself would need a newer C library than many have.
        include:
          - { target: linux-x64, runner: ubuntu-24.04, container: "rust:1.95.0-bookworm" }
          - { target: linux-arm64, runner: ubuntu-24.04-arm, container: "rust:1.95.0-bookworm" }
          - { target: darwin-arm64, runner: macos-15 }
          - { target: darwin-x64, runner: macos-15-intel }
          # With the C runtime inside, since a new Windows lacks Visual C++'s.
          - { target: win32-x64, runner: windows-2025, rustflags: -C target-feature=+crt-static, python: python }
    runs-on: ${{ matrix.runner }}
    container: ${{ matrix.container }}
    timeout-minutes: 90
    env:
      PYTHON: ${{ matrix.python }}
      RUSTFLAGS: ${{ matrix.rustflags }}
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - uses: actions/setup-node@v6
        with:
          node-version: 22
          package-manager-cache: false
      - run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal --no-self-update
      - run: scripts/package
      - name: Run the main job from the archive and from the extension
        run: |
          shopt -s nullglob
          scripts/test-install dist/*.{tar.gz,zip} dist/*.vsix
      - uses: actions/upload-artifact@v7
        with:
          name: ${{ matrix.target }}
          path: dist/tacit-*-${{ matrix.target }}.*
          if-no-files-found: error

  zed:
    runs-on: ubuntu-24.04
    timeout-minutes: 20
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal --no-self-update --target wasm32-wasip2
      - run: scripts/build-zed
      - uses: actions/upload-artifact@v7
        with:
          name: zed
          path: dist/tacit-*-zed.*
          if-no-files-found: error

  release:
    if: github.event_name == 'push'
    needs: [package, zed]
    runs-on: ubuntu-24.04
    timeout-minutes: 20
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v8
        with:
          merge-multiple: true
      - name: Check that the tag names this version, and that the files arrived whole
        run: |
          ls "tacit-${GITHUB_REF_NAME#v}-linux-x64.tar.gz"
          sha256sum --check ./*.sha256
      - run: gh release create "$GITHUB_REF_NAME" tacit-* --draft --verify-tag --generate-notes
        env:
          GH_REPO: ${{ github.repository }}
          GH_TOKEN: ${{ github.token }}
