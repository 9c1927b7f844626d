# Checks every unit each night, files the findings under code scanning, and keeps the HTML report.
name: PDD audit
on:
  schedule:
    - cron: "17 3 * * *"
  workflow_dispatch:
permissions: {}
jobs:
  audit:
    runs-on: ubuntu-latest
    permissions:
      actions: read # for the upload, in a private repository
      contents: read
      security-events: write # for the upload
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          fetch-depth: 0
          persist-credentials: false
      - id: pdd
        uses: OWNER/pdd-hook@v0.1.0
        with:
          fail-on: never
          html: true
      - uses: actions/upload-artifact@043fb46d1a93c77aae656e7c1c64a875d1fc6a0a # v7.0.1
        with:
          name: pdd-report
          path: ${{ steps.pdd.outputs.html }}
      - uses: github/codeql-action/upload-sarif@5595ccaf912efad79be6eef63a5619ff05969be3 # v4.37.6
        with:
          sarif_file: ${{ steps.pdd.outputs.sarif }}
