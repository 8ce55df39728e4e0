#!/usr/bin/env bash
# Installs the last commit from a built wheel and from a git URL, and uses each copy outside the checkout.
set -euo pipefail

root=$(cd "$(dirname "$0")/../.." && pwd)
python=${PYTHON:-python3}
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"

exercise() (
  auditor=$work/venv/bin/auditor
  mkdir "$1" && cd "$1"
  export HOME=$PWD LC_ALL=C.UTF-8
  unset PYTHONPATH LANGUAGE CLAUDE_CONFIG_DIR CODEX_HOME XDG_STATE_HOME
  cp ../source/fixtures/demo/session.jsonl .

  "$auditor" --version
  "$auditor" demo > demo.txt
  grep -qF 'error[contradicted-claim]' demo.txt
  "$auditor" demo --lang zh > demo.txt
  grep -qF '错误[contradicted-claim]' demo.txt
  "$auditor" rules > rules.txt
  grep -qF runner.pytest rules.txt

  status=0
  "$auditor" check session.jsonl --format html --output report.html 2> /dev/null || status=$?
  test "$status" = 1
  grep -qF 'All 42 tests pass' report.html
  grep -qF prefers-color-scheme report.html
  "$auditor" check session.jsonl --write-baseline baseline.json > /dev/null
  "$auditor" check session.jsonl --baseline baseline.json > /dev/null
  echo "installed from $1: ok"
)

git clone --quiet "$root" source
"$python" -m venv venv
pip=(venv/bin/pip --quiet --disable-pip-version-check)

"${pip[@]}" wheel --no-deps --wheel-dir dist ./source
"${pip[@]}" install --no-compile dist/*.whl
exercise wheel

"${pip[@]}" uninstall --yes transcript-auditor
"${pip[@]}" install --no-compile "git+file://$work/source"
exercise git
