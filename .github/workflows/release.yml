# A tag such as v1.2.3 makes a draft release, with an archive and an npm package for each platform.
name: Release

on:
  push:
    tags: ["v*"]

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  build:
    strategy:
      matrix:
        include:
          - { runner: ubuntu-24.04, target: x86_64-unknown-linux-musl }
          - { runner: ubuntu-24.04-arm, target: aarch64-unknown-linux-musl }
          - { runner: macos-15-intel, target: x86_64-apple-darwin }
          - { runner: macos-15, target: aarch64-apple-darwin }
          - { runner: windows-2025, target: x86_64-pc-windows-msvc }
    runs-on: ${{ matrix.runner }}
    env:
      TARGET: ${{ matrix.target }}
      BINARY: target/${{ matrix.target }}/release/wont${{ contains(matrix.target, 'windows') && '.exe' || '' }}
      CC_aarch64_unknown_linux_musl: musl-gcc
      CARGO_TARGET_X86_64_PC_WINDOWS_MSVC_RUSTFLAGS: -C target-feature=+crt-static
    steps:
      - uses: actions/checkout@v5
      - if: runner.os == 'Linux'
        run: sudo apt-get update && sudo apt-get install --yes musl-tools
      - run: rustup update stable && rustup target add "$TARGET"
      - run: cargo build --locked --release --bin wont --target "$TARGET"
      - name: Check that the tag is the crate's version
        run: test "$("$BINARY" --version)" = "wont ${GITHUB_REF_NAME#v}"
      - name: Pack
        run: |
          mkdir -p dist "wont-$TARGET/completions"
          cp "$BINARY" LICENSE README.md "wont-$TARGET"
          "$BINARY" man > "wont-$TARGET/wont.1"
          for pair in bash:wont.bash zsh:_wont fish:wont.fish powershell:_wont.ps1; do
            "$BINARY" completions "${pair%:*}" > "wont-$TARGET/completions/${pair#*:}"
          done
          tar -czf "dist/wont-$TARGET.tar.gz" "wont-$TARGET"
          cargo xtask package --wont "$BINARY" --out dist
      - name: Keep one copy of the package that all platforms share
        if: matrix.target != 'x86_64-unknown-linux-musl'
        run: rm "dist/wont-${GITHUB_REF_NAME#v}.tgz"
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.target }}
          path: dist

  release:
    needs: build
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v5
        with:
          merge-multiple: true
      - run: sha256sum wont-* > SHA256SUMS
      - run: gh release create "$GITHUB_REF_NAME" --draft --generate-notes wont-* SHA256SUMS
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
