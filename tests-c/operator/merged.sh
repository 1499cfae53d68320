#!/bin/sh
# Usage: merged.sh all|some COMMAND...
# Runs a test, and checks that some fused kernel which it launched has patches; with all, that each has patches or seams.
set -u
. tests-c/support/report.sh

which=$1
shift
log=$(FERROCEED_LOG=info "$@" 2>&1)
status=$?
echo "$log"
launched=$(echo "$log" | awk '$NF ~ /^ferroceed_Operator/ && $(NF - 4) > 0 { print $NF }')
if [ -n "$launched" ] || echo "$log" | grep -q '^PASS'; then
  report_match "some kernel has patches" "$launched" '*_patches*'
  [ "$which" = some ] || report "every kernel merges" "$(echo "$launched" | grep -v '_patches$\|_seams$')" ''
fi
exit $status
