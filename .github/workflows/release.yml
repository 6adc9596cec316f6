# Uses no action, so there is none to pin: git, cargo and gh are on every runner.
name: release
on:
  push:
    tags: ["v*"]
permissions:
  contents: write
env:
  GH_TOKEN: ${{ github.token }}
  GH_REPO: ${{ github.repository }}
defaults:
  run:
    shell: bash
jobs:
  draft:
    runs-on: ubuntu-latest
    steps:
      - run: gh release create "$GITHUB_REF_NAME" --draft --verify-tag --generate-notes
  build:
    needs: draft
    strategy:
      matrix:
        include:
          - { os: ubuntu-latest, target: x86_64-unknown-linux-gnu, flags: -C target-feature=+crt-static }
          - { os: macos-latest, target: aarch64-apple-darwin, flags: "" }
          - { os: windows-latest, target: x86_64-pc-windows-msvc, flags: "" }
    runs-on: ${{ matrix.os }}
    env:
      TARGET: ${{ matrix.target }}
      RUSTFLAGS: ${{ matrix.flags }}
    steps:
      - run: gh repo clone "$GH_REPO" . -- --depth 1 --branch "$GITHUB_REF_NAME"
      - run: cargo install --locked --path . --target "$TARGET" --root dist
      - run: tar -czf "truth-$TARGET.tar.gz" -C dist/bin . && gh release upload "$GITHUB_REF_NAME" "truth-$TARGET.tar.gz"
