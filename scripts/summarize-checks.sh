#!/bin/sh
# Usage: summarize-checks.sh LOG...
# Shows what was skipped and what failed, then the totals. Succeeds if some passed and none failed.
set -u

grep -h '^SKIP: ' "$@" | sed 's/^SKIP: .*: /skipped: /' | sort | uniq -c

for log in "$@"; do
  if grep -q '^FAIL: ' "$log"; then
    printf '\n== %s\n' "$log"
    grep -Ev '^(PASS|SKIP): ' "$log" | head -n 20
  fi
done

awk '
  /^PASS: / { passed++ }
  /^FAIL: / { failed++ }
  /^SKIP: / { skipped++ }
  END {
    printf "%d passed, %d failed, %d skipped\n", passed, failed, skipped
    exit failed || !passed
  }' "$@"
