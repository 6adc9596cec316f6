# A tag such as v1.2.0 drafts a release, with an archive and its checksum for each platform.
name: release
on:
  push:
    tags: ["v*"]
permissions:
  contents: write
defaults:
  run:
    shell: bash
jobs:
  draft:
    runs-on: ubuntu-latest
    steps:
      - run: gh release create "$GITHUB_REF_NAME" --repo "$GITHUB_REPOSITORY" --draft --verify-tag --generate-notes
        env:
          GH_TOKEN: ${{ github.token }}
  build:
    needs: draft
    strategy:
      fail-fast: false
      matrix:
        include:
          - os: ubuntu-latest
            target: x86_64-unknown-linux-gnu
            flags: -C target-feature=+crt-static
          - os: macos-latest
            target: aarch64-apple-darwin
            flags: ""
          - os: windows-latest
            target: x86_64-pc-windows-msvc
            flags: -C target-feature=+crt-static
    runs-on: ${{ matrix.os }}
    env:
      TARGET: ${{ matrix.target }}
      ARCHIVE: truth-${{ matrix.target }}.tar.gz
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
      - name: Build
        run: cargo install --quiet --locked --path . --target "$TARGET" --root dist
        env:
          RUSTFLAGS: ${{ matrix.flags }}
      - name: Run it on this repository
        run: dist/bin/truth check --format github
      - name: Pack
        run: |
          cp LICENSE dist/bin
          tar -czf "$ARCHIVE" -C dist/bin .
          { sha256sum "$ARCHIVE" || shasum -a 256 "$ARCHIVE"; } >"$ARCHIVE.sha256"
      - name: Upload
        run: gh release upload "$GITHUB_REF_NAME" --repo "$GITHUB_REPOSITORY" "$ARCHIVE" "$ARCHIVE.sha256"
        env:
          GH_TOKEN: ${{ github.token }}
