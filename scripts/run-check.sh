#!/bin/sh
# Usage: run-check.sh LOG COMMAND...
# Runs one job of the C suite. Its log ends up with at least one line that starts with PASS:, FAIL:
# or SKIP:, taken from the exit status (77 skips) where the command's own lines do not tell.
set -u

log=$1
shift
name=$(basename "$log" .log)
start=$(date +%s)

echo "$*" >"$log"
timeout "${CHECK_TIMEOUT:-900}" "$@" >>"$log" 2>&1
status=$?

count() { grep -c "^$1: " "$log"; }

# The portable kernel would otherwise hide a wrong one behind right answers.
wrong=$(sed -n 's/^ferroceed: warning: \(.* failed its self-check\)/FAIL: \1/p' "$log")
[ -z "$wrong" ] || echo "$wrong" >>"$log"

if [ $status -eq 77 ]; then
  reason=$(tail -n 1 "$log")
  echo "SKIP: $name: $reason" >>"$log"
elif [ $status -ne 0 ] && { [ $status -ne 1 ] || [ "$(count FAIL)" -eq 0 ]; }; then
  printf '\nFAIL: %s: exit status %s\n' "$name" $status >>"$log"
elif ! grep -Eq '^(PASS|FAIL|SKIP): ' "$log"; then
  echo "PASS: $name" >>"$log"
fi

printf '%-26s %5d pass %4d fail %4d skip %4d s\n' \
  "$name" "$(count PASS)" "$(count FAIL)" "$(count SKIP)" $(($(date +%s) - start))
