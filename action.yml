name: Transcript audit
description: Shows what checked each file that a pull request changes, and fails it if its agent's transcripts do not back the work.
branding:
  icon: check-circle
  color: green

inputs:
  paths:
    description: Logs, folders or globs, one a line. Without `commits`, these are checked in place of a range.
    default: ""
  commits:
    description: The range to review, as A..B. By default, that of the pull request, the merge group or the push.
    default: ""
  fail-on:
    description: The lowest level of finding that fails (error, warning, note or never).
    default: warning
  allow-empty:
    description: Pass if `paths` holds no log.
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
  judge:
    description: A model for a second opinion, such as anthropic:MODEL. Parts of the transcripts are sent to it.
    default: ""
  max-calls:
    description: How often the judge may be called. By default there is no limit.
    default: ""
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
        JUDGE: ${{ inputs.judge }}
      run: |
        "$PYTHON" -I -m venv "$RUNNER_TEMP/auditor-venv"
        "$RUNNER_TEMP/auditor-venv/bin/python" -I -m pip install --quiet "$GITHUB_ACTION_PATH${JUDGE:+[judge]}"

    - id: fetch
      name: Fetch the commits and their transcripts
      if: inputs.commits || !inputs.paths
      shell: bash
      env:
        COMMITS: ${{ inputs.commits }}
        FIRST: ${{ github.event.pull_request.base.sha || github.event.merge_group.base_sha || github.event.before }}
        LAST: ${{ github.event.pull_request.head.sha || github.sha }}
        DEFAULT_BRANCH: ${{ github.event.repository.default_branch }}
        FORK: ${{ github.event.pull_request.head.repo.fork && github.event.pull_request.head.repo.clone_url || '' }}
      run: |
        flags=(--quiet --no-tags)
        if [[ $(git rev-parse --is-shallow-repository) == true ]]; then flags+=(--unshallow); fi
        transcripts=('+refs/entire/*:refs/entire/*' '+refs/auditor/*:refs/auditor/*')
        git fetch "${flags[@]}" origin "$LAST" '+refs/heads/*:refs/remotes/origin/*' "${transcripts[@]}"
        if [[ $FORK ]]; then
          git fetch --quiet --no-tags "$FORK" '+refs/heads/entire/*:refs/remotes/fork/entire/*' "${transcripts[@]}" ||
            echo "::warning::The transcripts in the fork could not be fetched."
        fi

        # A new branch has no commit before it, and a forced push may have left that one behind.
        git cat-file -e "$FIRST^{commit}" 2>/dev/null || FIRST=origin/$DEFAULT_BRANCH
        echo "commits=${COMMITS:-$FIRST..$LAST}" >> "$GITHUB_OUTPUT"

    - id: check
      name: Check the transcripts
      shell: bash
      env:
        PATHS: ${{ inputs.paths }}
        COMMITS: ${{ steps.fetch.outputs.commits }}
        FAIL_ON: ${{ inputs.fail-on }}
        ALLOW_EMPTY: ${{ inputs.allow-empty }}
        CONFIG: ${{ inputs.config }}
        BASELINE: ${{ inputs.baseline }}
        BASE_REF: ${{ inputs.base-ref }}
        JUDGE: ${{ inputs.judge }}
        MAX_CALLS: ${{ inputs.max-calls }}
        REPORT_LANG: ${{ inputs.lang }}
      run: |
        if ! base=$(git rev-parse --quiet --verify --end-of-options "$BASE_REF^{commit}"); then
          git fetch --quiet --no-tags --depth=1 --end-of-options origin "$BASE_REF"
          base=$(git rev-parse FETCH_HEAD)
        fi

        flags=(--base-ref "$base" --fail-on "$FAIL_ON" --lang "$REPORT_LANG")
        if [[ $COMMITS ]]; then flags+=(--commits "$COMMITS"); fi
        if [[ $ALLOW_EMPTY == true ]]; then flags+=(--allow-empty); fi
        if [[ $CONFIG ]]; then flags+=(--config "$CONFIG"); fi
        if [[ $BASELINE ]]; then flags+=(--baseline "$BASELINE"); fi
        if [[ $JUDGE ]]; then flags+=(--judge "$JUDGE"); fi

        # macOS's bash has no globstar.
        shopt -s globstar 2>/dev/null || true
        logs=()
        IFS=$'\n'
        for path in $PATHS; do
          if [[ -e $path || $ALLOW_EMPTY != true ]]; then logs+=("$path"); fi
        done
        # With no path, check would turn to the latest session on this machine.
        if [[ ! $COMMITS && ${#logs[@]} == 0 ]]; then logs=("$(mktemp -d "$RUNNER_TEMP/no-logs.XXXXXX")"); fi

        check() { "$RUNNER_TEMP/auditor-venv/bin/auditor" check "${flags[@]}" "$@" -- "${logs[@]}"; }
        reports=$(mktemp -d "$RUNNER_TEMP/auditor-reports.XXXXXX")
        echo "reports=$reports" >> "$GITHUB_OUTPUT"
        # The first run gives the status. The others take the judge's answers from its cache.
        status=0
        check --format github ${MAX_CALLS:+"--max-calls=$MAX_CALLS"} || status=$?
        for ending in html sarif md; do check --max-calls=0 --output "$reports/report.$ending" 2>/dev/null || true; done
        cat "$reports/report.md" >> "$GITHUB_STEP_SUMMARY" || true
        exit "$status"
