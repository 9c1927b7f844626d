# Syncs independent groups of units on separate runners, and gathers one patch to review and apply.
# It runs the project's tests beside a model key, so only a member starts it, on a branch of this repository.
# Never add a pull request trigger: that would run a fork's code.
name: PDD sync
on: workflow_dispatch
permissions:
  contents: read
jobs:
  plan:
    runs-on: ubuntu-latest
    outputs:
      matrix: ${{ steps.pdd.outputs.matrix }}
      groups: ${{ steps.pdd.outputs.groups }}
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
      - id: pdd
        uses: OWNER/pdd-hook@v0.1.0
        with:
          fail-on: never
      - uses: actions/upload-artifact@043fb46d1a93c77aae656e7c1c64a875d1fc6a0a # v7.0.1
        with:
          name: binary
          path: ${{ steps.pdd.outputs.binary }}

  sync:
    needs: plan
    if: needs.plan.outputs.groups != '0'
    runs-on: ubuntu-latest
    environment: pdd
    strategy:
      fail-fast: false
      matrix: ${{ fromJSON(needs.plan.outputs.matrix) }}
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          fetch-depth: 0 # history shows which lines are hand-written
          persist-credentials: false
      - uses: actions/download-artifact@3e5f45b2cfb9172054b4087a40e8e0b5a5461e7c # v8.0.1
        with:
          name: binary
          path: ${{ runner.temp }}
      - uses: actions/setup-python@83679a892e2d95755f2dac6acb0bfd1e9ac5d548 # v6.1.0
        with:
          python-version: "3.12"
      - run: pip install pdd-cli==0.0.310 pytest # and what the project's tests need
      - name: Sync
        env:
          UNITS: ${{ toJSON(matrix.units) }}
          ANTHROPIC_API_KEY: ${{ secrets.ANTHROPIC_API_KEY }} # or whichever key pdd's models need
          PDD_FORCE_LOCAL: "1"
        run: |
          chmod +x "$RUNNER_TEMP/pdd-hook"
          jq --join-output '.[] + "\u0000"' <<<"$UNITS" | xargs -0 "$RUNNER_TEMP/pdd-hook" sync --budget 10 --
      - name: Make a patch, also of a sync that stopped part-way
        if: ${{ !cancelled() }}
        env:
          GROUP: ${{ matrix.group }}
        run: |
          git add --all -- . ':!*.pdd/last_run.json' ':!*project_dependencies.csv*'
          git diff --cached --binary >"$RUNNER_TEMP/$GROUP.patch"
      - if: ${{ !cancelled() }}
        uses: actions/upload-artifact@043fb46d1a93c77aae656e7c1c64a875d1fc6a0a # v7.0.1
        with:
          name: patch-${{ matrix.group }}
          path: ${{ runner.temp }}/${{ matrix.group }}.patch

  gather:
    needs: sync
    if: ${{ !cancelled() && needs.sync.result != 'skipped' }}
    runs-on: ubuntu-latest
    steps:
      - uses: actions/download-artifact@3e5f45b2cfb9172054b4087a40e8e0b5a5461e7c # v8.0.1
        with:
          pattern: patch-*
          path: patches
          merge-multiple: true
      - run: cat patches/*.patch >pdd-sync.patch
      - uses: actions/upload-artifact@043fb46d1a93c77aae656e7c1c64a875d1fc6a0a # v7.0.1
        with:
          name: pdd-sync
          path: pdd-sync.patch
