name: Test and package

on:
  push:
    branches: [main]
    tags: ["v*"]
  pull_request:

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  build:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-24.04, windows-2025, macos-15]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 90
    steps:
      - uses: actions/checkout@v4
      - name: Install Rust
        run: |
          rustup toolchain install 1.95.0 --profile minimal --component clippy,rustfmt --target wasm32-wasip1
          rustup default 1.95.0
      - uses: actions/cache@v4
        with:
          path: |
            ~/.cargo/registry
            target
          key: ${{ matrix.os }}-${{ hashFiles('Cargo.lock') }}
      - name: Test
        if: runner.os == 'Linux'
        run: |
          sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0
          ci/test
      # The suites left out drive an X server or ALSA.
      - name: Test
        if: runner.os != 'Linux'
        run: |
          cargo test --locked --workspace --exclude sandpit
          cargo test --locked --package sandpit --no-fail-fast \
            --test actors --test authority --test drawing --test games --test language \
            --test machine --test mods --test native --test shop
      - name: Package
        if: ${{ !cancelled() }}
        run: ci/package
        env:
          # Ubuntu keeps its ARM64 packages in another archive, and Windows has a job of its own.
          SANDPIT_OTHER_SYSTEMS: ""
      - uses: actions/upload-artifact@v4
        if: ${{ !cancelled() }}
        with:
          name: sandpit-${{ matrix.os }}
          path: target/package/*
          if-no-files-found: error
