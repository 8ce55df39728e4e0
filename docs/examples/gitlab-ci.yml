audit-transcripts:
  image: python:3.12
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
  variables:
    GIT_DEPTH: "0"
  script:
    - pip install "git+$AUDITOR_GIT_URL@$AUDITOR_COMMIT"
    - git fetch origin '+refs/heads/entire/*:refs/remotes/origin/entire/*' '+refs/entire/*:refs/entire/*' '+refs/auditor/*:refs/auditor/*'
    - base=$CI_MERGE_REQUEST_DIFF_BASE_SHA
    - tip=${CI_MERGE_REQUEST_SOURCE_BRANCH_SHA:-$CI_COMMIT_SHA}
    - check() { auditor check --commits "$base..$tip" --base-ref "$base" "$@"; }
    - check --output audit.xml || true
    - check --output audit.html || true
    - check
  artifacts:
    when: always
    paths: [audit.html]
    reports:
      junit: audit.xml
