#!/bin/sh
# Usage: example_path.sh [--any-path] COMMAND...
# Runs an example, and fails unless ferroceed served it. Without --any-path, its operators must also take the path that
# FERROCEED_OPERATORS asks for.
set -u

path="^Operators ran fused"
[ "${FERROCEED_OPERATORS:-}" != off ] || path="^Operators did not run fused"
[ "$1" != --any-path ] || { path= && shift; }

said=$("$@")
status=$?
echo "$said"
[ $status -eq 0 ] || exit $status

expect() { echo "$said" | grep -q "$1" || { echo "FAIL: expected '$1'" && exit 1; }; }

expect "^ferroceed launched [1-9]"
[ -z "$path" ] || expect "$path"
