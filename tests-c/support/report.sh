# shellcheck shell=sh
# The lines that run-check.sh counts, for tests written in shell.

# Usage: report NAME FOUND EXPECTED
report() {
  if [ "$2" = "$3" ]; then echo "PASS: $1"; else echo "FAIL: $1: got '$2', expected '$3'"; fi
}

# Usage: report_match NAME FOUND PATTERN
report_match() {
  # shellcheck disable=SC2254 # The pattern is meant to match.
  case $2 in
    $3) echo "PASS: $1" ;;
    *) echo "FAIL: $1: got '$2', expected '$3'" ;;
  esac
}

# Each test sets what it needs.
unset FERROCEED_LOG FERROCEED_DISABLE CEED_DEBUG DEBUG DBG
