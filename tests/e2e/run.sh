#!/bin/sh
# Installs the pinned clients into .e2e/, then runs the end-to-end tests with loopback as their only network.
# Needs Linux, Node 20 or later, git, tmux, unshare and ip. Arguments go to pytest.
set -eu
root=$(cd "$(dirname "$0")/../.." && pwd)
clients=$root/.e2e

mkdir -p "$clients"
if ! cmp -s "$root/tests/e2e/package.json" "$clients/installed.json"; then
    cp "$root/tests/e2e/package.json" "$clients/package.json"
    npm install --prefix "$clients" --ignore-scripts --no-audit --no-fund --no-package-lock
    cp "$clients/package.json" "$clients/installed.json"
fi

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
namespace=--net
[ "$(id -u)" = 0 ] || namespace="--net --map-root-user"

cd "$root"
# shellcheck disable=SC2086
unshare $namespace env -i HOME="$scratch" LANG=C.UTF-8 \
    PATH="$(dirname "$(command -v node)"):/usr/local/bin:/usr/bin:/bin:/usr/sbin:/sbin" \
    sh -c 'ip link set lo up && exec "$@"' sh \
    .venv/bin/python -m pytest -m e2e tests/e2e "$@"
