- id: auditor
  name: audit agent transcripts
  description: Fails if a staged transcript makes claims that it does not back.
  entry: auditor check
  language: python
  files: (^|/)\.?transcripts/.+\.jsonl?(\.gz|\.zst)?$
  exclude: \.meta\.json(\.gz|\.zst)?$|/tool-results/
  require_serial: true
