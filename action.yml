name: Transcript audit
description: Fails a pull request whose recorded agent transcripts make claims that the transcripts do not back.
branding:
  icon: check-circle
  color: green

inputs:
  paths:
    description: Logs, folders or globs, one a line.
    required: true
  fail-on:
    description: The lowest level of finding that fails (error, warning, note or never).
    default: warning
  allow-empty:
    description: Pass if there is no log.
    default: "false"
  config:
    description: The config's path in the base commit. By default, the nearest auditor.toml or pyproject.toml.
    default: ""
  baseline:
    description: The baseline's path in the base commit.
    default: ""
  base-ref:
    description: The commit whose config and baseline count.
    default: ${{ github.event.pull_request.base.sha || github.event.merge_group.base_sha || github.sha }}
  lang:
    description: The language of the reports (en or zh).
    default: en

outputs:
  reports:
    description: A folder that holds report.html, report.md and report.sarif.
    value: ${{ steps.check.outputs.reports }}

runs:
  using: composite
  steps:
    - id: python
      uses: actions/setup-python@v6
      with:
        python-version: "3.12"
        update-environment: false

    # -I keeps Python from importing modules out of the checkout under audit.
    - name: Install auditor
      shell: bash
      env:
        PYTHON: ${{ steps.python.outputs.python-path }}
      run: |
        "$PYTHON" -I -m venv "$RUNNER_TEMP/auditor-venv"
        "$RUNNER_TEMP/auditor-venv/bin/python" -I -m pip install --quiet "$GITHUB_ACTION_PATH"

    - id: check
      name: Check the transcripts
      shell: bash
      env:
        PATHS: ${{ inputs.paths }}
        FAIL_ON: ${{ inputs.fail-on }}
        ALLOW_EMPTY: ${{ inputs.allow-empty }}
        CONFIG: ${{ inputs.config }}
        BASELINE: ${{ inputs.baseline }}
        BASE_REF: ${{ inputs.base-ref }}
        REPORT_LANG: ${{ inputs.lang }}
      run: |
        if ! base=$(git rev-parse --quiet --verify --end-of-options "$BASE_REF^{commit}"); then
          git fetch --quiet --no-tags --depth=1 --end-of-options origin "$BASE_REF"
          base=$(git rev-parse FETCH_HEAD)
        fi

        flags=(--base-ref "$base" --fail-on "$FAIL_ON" --lang "$REPORT_LANG")
        if [[ $ALLOW_EMPTY == true ]]; then flags+=(--allow-empty); fi
        if [[ $CONFIG ]]; then flags+=(--config "$CONFIG"); fi
        if [[ $BASELINE ]]; then flags+=(--baseline "$BASELINE"); fi

        # macOS's bash has no globstar.
        shopt -s globstar 2>/dev/null || true
        logs=()
        IFS=$'\n'
        for path in $PATHS; do
          if [[ -e $path || $ALLOW_EMPTY != true ]]; then logs+=("$path"); fi
        done

        check() { "$RUNNER_TEMP/auditor-venv/bin/auditor" check "${flags[@]}" "$@" -- "${logs[@]}"; }
        reports=$(mktemp -d "$RUNNER_TEMP/auditor-reports.XXXXXX")
        echo "reports=$reports" >> "$GITHUB_OUTPUT"
        # The status is the same in every format, so the last run alone gives it.
        for ending in html sarif md; do check --output "$reports/report.$ending" 2>/dev/null || true; done
        cat "$reports/report.md" >> "$GITHUB_STEP_SUMMARY" || true
        check --format github
