#!/bin/sh
# Usage: all_merge.sh COMMAND...
# Runs a test, and checks that each fused kernel which it launched has patches or seams.
set -u
. tests-c/support/report.sh

log=$(FERROCEED_LOG=info "$@" 2>&1)
status=$?
echo "$log"
launched=$(echo "$log" | awk '$NF ~ /^ferroceed_Operator/ && $(NF - 4) > 0 { print $NF }')
if [ -n "$launched" ] || echo "$log" | grep -q '^PASS'; then
  report_match "some kernel has patches" "$launched" '*_patches*'
  report "every kernel merges" "$(echo "$launched" | grep -v '_patches$\|_seams$')" ''
fi
exit $status
