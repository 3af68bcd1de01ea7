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
          # A program that is linked with musl runs on any Linux, however old its glibc.
          - { runner: ubuntu-24.04, name: linux-x86_64, target: x86_64-unknown-linux-musl }
          - { runner: ubuntu-24.04-arm, name: linux-arm64, target: aarch64-unknown-linux-musl }
          - { runner: macos-15-intel, name: macos-x86_64, target: x86_64-apple-darwin }
          - { runner: macos-15, name: macos-arm64, target: aarch64-apple-darwin }
          # Without crt-static, the program needs vcruntime140.dll.
          - runner: windows-2025
            name: windows-x86_64
            target: x86_64-pc-windows-msvc
            suffix: .exe
            flags: -C target-feature=+crt-static
    runs-on: ${{ matrix.runner }}
    defaults:
      run:
        shell: bash
    env:
      PROGRAM: augury${{ matrix.suffix }}
      TARGET: ${{ matrix.target }}
      RUSTFLAGS: ${{ matrix.flags }}
      ARCHIVE: augury-${{ matrix.name }}.tar.gz
    steps:
      - uses: actions/checkout@v6
      - run: rustup toolchain install stable --profile minimal --target "$TARGET"
      - if: runner.os == 'Linux'
        run: |
          sudo apt-get update && sudo apt-get install -y musl-tools
          echo "CC_${TARGET//-/_}=musl-gcc" >> "$GITHUB_ENV"
      - run: cargo +stable build --profile dist --locked --target "$TARGET"
      - name: This platform's figures are the accepted ones
        run: '"target/$TARGET/dist/$PROGRAM" check scenarios'
      - run: cargo +stable run --profile dist --locked --target "$TARGET" --example notices -- --target "$TARGET" > NOTICES.txt
      - run: tar -czf "$ARCHIVE" NOTICES.txt README.md docs scenarios -C "target/$TARGET/dist" "$PROGRAM"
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
          npm ls --prefix ../../web --omit dev --all --parseable | tail -n +2 | xargs -I {} sh -c 'cat {}/LICENSE*' >> NOTICES.txt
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
