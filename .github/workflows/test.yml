name: Test

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  linux:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v5
      - run: rustup update stable
      - run: .ci/run
      - run: cargo package --locked --workspace --exclude xtask

  others:
    strategy:
      fail-fast: false
      matrix:
        runner: [macos-15, windows-2025]
    runs-on: ${{ matrix.runner }}
    steps:
      - uses: actions/checkout@v5
      - run: rustup update stable
      - run: cargo clippy --locked --workspace --all-targets -- --deny warnings
      - run: cargo test --locked --no-fail-fast
