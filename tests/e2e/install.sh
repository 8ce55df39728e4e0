#!/bin/sh
# Installs what the end-to-end tests drive into .e2e/. A part is installed again when its list of packages changes.
set -eu
here=$(cd "$(dirname "$0")" && pwd)
root=$(cd "$here/../.." && pwd)
mkdir -p "$root/.e2e"
cd "$root/.e2e"

# install LIST COMMAND...
install() {
    list=$1
    shift
    cmp -s "$here/$list" "installed-$list" && return
    cp "$here/$list" "$list"
    "$@"
    cp "$list" "installed-$list"
}

install programs.txt micromamba create --quiet --yes --prefix "$PWD/programs" --channel conda-forge --file programs.txt
PATH=$PWD/programs/bin:$PATH
install package.json npm install --prefix "$PWD" --ignore-scripts --no-audit --no-fund --no-package-lock
install requirements.txt "$root/.venv/bin/python" -m pip install --quiet --upgrade --target python -r requirements.txt
[ -f small.gguf ] || PYTHONPATH=python "$root/.venv/bin/python" "$here/small_model.py" small.gguf
