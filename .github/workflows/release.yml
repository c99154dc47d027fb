# A tag such as v0.1.0 builds each binary and drafts a release. A run started by hand only builds.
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

jobs:
  build:
    strategy:
      fail-fast: false
      matrix:
        include:
          - { runner: ubuntu-24.04, name: linux-x86_64 }
          - { runner: ubuntu-24.04-arm, name: linux-arm64 }
          - { runner: macos-15-intel, name: macos-x86_64 }
          - { runner: macos-15, name: macos-arm64 }
          - { runner: windows-2025, name: windows-x86_64 }
    runs-on: ${{ matrix.runner }}
    env:
      RUSTUP_TOOLCHAIN: "1.95"
      # So that it runs without the Visual C++ runtime.
      CARGO_TARGET_X86_64_PC_WINDOWS_MSVC_RUSTFLAGS: -C target-feature=+crt-static
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - name: Build
        run: |
          rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal
          cargo static
          binary=aks-triage
          if [ "$RUNNER_OS" = Windows ]; then binary=aks-triage.exe; fi
          mkdir package
          cp "target/$(rustc --print host-tuple)/dist/$binary" LICENSE README.md package/
      - name: Try the binary
        run: |
          package/aks-triage rules test
          package/aks-triage testdata/nodes/healthy
          package/aks-triage batch testdata/nodes testdata/aks_logs.zip --exit-zero
      - name: Check that it is static
        if: runner.os == 'Linux'
        run: file package/aks-triage | grep -E 'statically linked|static-pie linked'
      - name: Check that the tag is its version
        if: github.ref_type == 'tag'
        run: test "$(package/aks-triage --version)" = "aks-triage ${GITHUB_REF_NAME#v}"
      - name: Check that cargo binstall would look here
        if: github.ref_type == 'tag'
        run: grep -Fx "repository = \"$GITHUB_SERVER_URL/$GITHUB_REPOSITORY\"" Cargo.toml
      - name: Pack
        working-directory: package
        env:
          ARCHIVE: ../dist/aks-triage-${{ matrix.name }}
        run: |
          mkdir ../dist
          if [ "$RUNNER_OS" = Windows ]; then 7z a "$ARCHIVE.zip" ./*; else tar -czf "$ARCHIVE.tar.gz" -- *; fi
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.name }}
          path: dist/*
          if-no-files-found: error

  draft:
    if: github.event_name == 'push'
    needs: build
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v5
        with:
          merge-multiple: true
      - name: Draft the release
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
        run: |
          sha256sum aks-triage-* > SHA256SUMS
          gh release create "$GITHUB_REF_NAME" --draft --verify-tag --generate-notes aks-triage-* SHA256SUMS
