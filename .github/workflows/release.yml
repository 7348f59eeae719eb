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
        # Linux builds against glibc 2.28, as a binary from the runner itself would need a newer one than many have.
        include:
          - target: linux-x64
            runner: ubuntu-24.04
            container: quay.io/pypa/manylinux_2_28_x86_64
            python: /opt/python/cp312-cp312/bin/python
          - target: linux-arm64
            runner: ubuntu-24.04-arm
            container: quay.io/pypa/manylinux_2_28_aarch64
            python: /opt/python/cp312-cp312/bin/python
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
      - name: Install rustup, which the containers lack
        if: matrix.container
        run: |
          curl --proto '=https' -sSf https://sh.rustup.rs | sh -s -- -y --default-toolchain none
          echo "$HOME/.cargo/bin" >>"$GITHUB_PATH"
      - run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal --no-self-update
      - run: scripts/package
      - name: Run the main job from each package
        run: |
          shopt -s nullglob
          scripts/test-install dist/*.{tar.gz,zip,whl,tgz,vsix}
      - name: Keep one copy of npm's top package, from a system that keeps file modes
        if: matrix.target != 'linux-x64'
        run: rm dist/tacit-cli-[0-9]*
      - uses: actions/upload-artifact@v7
        with:
          name: ${{ matrix.target }}
          path: dist/*
          if-no-files-found: error

  installers:
    needs: package
    runs-on: ubuntu-24.04
    timeout-minutes: 20
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - uses: actions/download-artifact@v8
        with:
          path: built
          merge-multiple: true
      - run: scripts/package-installers built/tacit-*-{linux,darwin}-*.tar.gz built/tacit-*-win32-*.zip
      - run: scripts/test-install dist/tacit-installer.sh
      - uses: actions/upload-artifact@v7
        with:
          name: installers
          path: dist/*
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
    needs: [package, installers, zed]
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
      - run: gh release create "$GITHUB_REF_NAME" ./* --draft --verify-tag --generate-notes
        env:
          GH_REPO: ${{ github.repository }}
          GH_TOKEN: ${{ github.token }}
