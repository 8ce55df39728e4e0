#!/bin/sh
# Runs the end-to-end tests with an empty environment, and with loopback as their only network.
# Needs Linux, micromamba, git, tmux, unshare and ip. Arguments go to pytest.
set -eu
root=$(cd "$(dirname "$0")/../.." && pwd)
sh "$root/tests/e2e/install.sh"

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
namespace=--net
[ "$(id -u)" = 0 ] || namespace="--net --map-root-user"

cd "$root"
# shellcheck disable=SC2086
unshare $namespace env -i HOME="$scratch" LANG=C.UTF-8 \
    PATH="$root/.e2e/programs/bin:/usr/bin:/bin:/usr/sbin:/sbin" \
    sh -c 'ip link set lo up && exec "$@"' sh \
    .venv/bin/python -m pytest -m e2e tests/e2e "$@"
