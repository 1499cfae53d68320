#!/bin/sh
# Usage: example_path.sh COMMAND...
# Runs an example, and fails unless ferroceed served it, and any operators took the path that FERROCEED_OPERATORS asks for.
set -u

said=$("$@")
status=$?
echo "$said"
[ $status -eq 0 ] || exit $status

expect() { echo "$said" | grep -q "$1" || { echo "FAIL: expected '$1'" && exit 1; }; }

expect "^ferroceed launched [1-9]"
case "$* ${FERROCEED_OPERATORS:-}" in
  */particles.bin\ *) ;;
  *\ off) expect "^Operators did not run fused" ;;
  *) expect "^Operators ran fused" ;;
esac
