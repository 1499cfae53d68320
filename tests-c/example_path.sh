#!/bin/sh
# Usage: example_path.sh COMMAND...
# Runs an example, and fails unless its operators took the path that FERROCEED_OPERATORS asks for.
set -u

said=$("$@")
status=$?
echo "$said"
[ $status -eq 0 ] || exit $status

expected="Operators ran fused"
[ "${FERROCEED_OPERATORS:-}" != off ] || expected="Operators did not run fused"
case $said in
  *"$expected"*) ;;
  *) echo "FAIL: expected '$expected'" && exit 1 ;;
esac
