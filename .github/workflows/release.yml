name: release

on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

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
          # Without crt-static, the program needs vcruntime140.dll.
          - { runner: windows-2025, name: windows-x86_64, suffix: .exe, flags: -C target-feature=+crt-static }
    runs-on: ${{ matrix.runner }}
    defaults:
      run:
        shell: bash
    env:
      PROGRAM: augury${{ matrix.suffix }}
      RUSTFLAGS: ${{ matrix.flags }}
      ARCHIVE: augury-${{ matrix.name }}.tar.gz
    steps:
      - uses: actions/checkout@v6
      - run: rustup toolchain install stable --profile minimal
      - run: cargo +stable build --release --locked
      - name: This platform's figures are the accepted ones
        run: '"target/release/$PROGRAM" check scenarios'
      - run: cargo +stable run --release --locked --example notices > NOTICES.txt
      - run: tar -czf "$ARCHIVE" NOTICES.txt README.md docs scenarios -C target/release "$PROGRAM"
      - uses: actions/upload-artifact@v6
        with:
          name: ${{ matrix.name }}
          path: ${{ env.ARCHIVE }}

  workbench:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v6
      - run: rustup toolchain install stable --profile minimal && rustup default stable
      - run: web/build
      - name: The licences of what the page holds
        working-directory: target/web
        run: |
          cargo run --locked --example notices -- --package augury-web --target wasm32-unknown-unknown > NOTICES.txt
          npm ls --prefix ../../web --omit dev --all --parseable | tail -n +2 | xargs -I {} cat {}/LICENSE >> NOTICES.txt
      - uses: actions/upload-artifact@v6
        with:
          name: workbench
          path: |
            target/web/augury.html
            target/web/NOTICES.txt

  publish:
    if: github.ref_type == 'tag'
    needs: [build, workbench]
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v7
        with:
          merge-multiple: true
      - run: gh release create "$GITHUB_REF_NAME" --repo "$GITHUB_REPOSITORY" --generate-notes ./augury-*.tar.gz augury.html NOTICES.txt
        env:
          GH_TOKEN: ${{ github.token }}
