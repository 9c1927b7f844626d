# Releases the version in Cargo.toml. It pushes to the default branch, as the tagged commit adds the binaries' checksums.
name: Release
on: workflow_dispatch
permissions: {}
jobs:
  build:
    if: github.ref_name == github.event.repository.default_branch
    strategy:
      matrix:
        include:
          - { runner: ubuntu-latest, target: x86_64-unknown-linux-gnu, asset: Linux-X64 }
          - { runner: ubuntu-24.04-arm, target: aarch64-unknown-linux-gnu, asset: Linux-ARM64 }
          - { runner: macos-latest, target: aarch64-apple-darwin, asset: macOS-ARM64 }
          - { runner: macos-latest, target: x86_64-apple-darwin, asset: macOS-X64 }
          - { runner: windows-latest, target: x86_64-pc-windows-msvc, asset: Windows-X64.exe }
    runs-on: ${{ matrix.runner }}
    permissions:
      contents: read
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
      - uses: PyO3/maturin-action@e83996d129638aa358a18fbd1dfb82f0b0fb5d3b # v1.51.0
        with:
          target: ${{ matrix.target }}
          manylinux: "2_28"
          args: --release --out dist
      - name: Take the binary out of the wheel
        shell: bash
        env:
          ASSET: ${{ matrix.asset }}
        run: |
          python -m zipfile --extract dist/*.whl wheel
          cp wheel/*.data/scripts/pdd-hook* "pdd-hook-$ASSET"
      - uses: actions/upload-artifact@043fb46d1a93c77aae656e7c1c64a875d1fc6a0a # v7.0.1
        with:
          name: ${{ matrix.target }}
          path: |
            dist/*.whl
            pdd-hook-${{ matrix.asset }}

  github:
    needs: build
    runs-on: ubuntu-latest
    permissions:
      contents: write # for the commits, the tag and the release
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
      - uses: actions/download-artifact@3e5f45b2cfb9172054b4087a40e8e0b5a5461e7c # v8.0.1
        with:
          merge-multiple: true
      - env:
          GH_TOKEN: ${{ github.token }}
        run: |
          tag="v$(sed -n 's/^version = "\(.*\)"$/\1/p' Cargo.toml)"
          sha256sum pdd-hook-* >SHA256SUMS
          gh auth setup-git
          bash .github/scripts/tag-release.sh "$tag" "$GITHUB_REF_NAME"
          gh release create "$tag" --verify-tag --notes-file CHANGELOG.md pdd-hook-* SHA256SUMS dist/*.whl

  pypi:
    needs: github
    runs-on: ubuntu-latest
    environment: pypi
    permissions:
      id-token: write # for trusted publishing
    steps:
      - uses: actions/download-artifact@3e5f45b2cfb9172054b4087a40e8e0b5a5461e7c # v8.0.1
        with:
          merge-multiple: true
      - run: pipx run uv publish --trusted-publishing always dist/*.whl
