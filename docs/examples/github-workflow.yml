name: Audit transcripts
on: pull_request

permissions:
  contents: read

jobs:
  audit:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v5

      # Set AUDITOR_REPOSITORY (owner/name) and AUDITOR_COMMIT as repository variables.
      - uses: actions/checkout@v5
        with:
          repository: ${{ vars.AUDITOR_REPOSITORY }}
          ref: ${{ vars.AUDITOR_COMMIT }}
          path: .auditor-action

      - id: audit
        uses: ./.auditor-action

      - if: ${{ !cancelled() && steps.audit.outputs.reports }}
        uses: actions/upload-artifact@v6
        with:
          name: transcript-audit
          path: ${{ steps.audit.outputs.reports }}
