#!/bin/sh
# Usage: wrong_gen.sh LIBRARY SCENARIO GEN
# An operator that is left to gen, and that gen gets wrong, draws a warning.
set -u
. tests-c/support/report.sh
unset FERROCEED_OPERATORS

library=$1 scenario=$2 gen=$3

log=$(LD_PRELOAD="$library" "$scenario" oriented "$gen" 2>&1)
if [ $? -eq 77 ]; then
  echo "$log"
  exit 77
fi
report_match "the operator is declined" "$log" '*, fused 0, *'
report_match "a warning names a resource that is right" \
  "$(echo "$log" | grep '^ferroceed: warning: ' | grep -cE '/gpu/(cuda|hip)/(shared|magma|ref)')" '[1-9]'
report_match "one that gen gets right draws none" \
  "$(LD_PRELOAD="$library" "$scenario" overlapping "$gen" 2>&1)" 'right, fused 0, *'

log=$(LD_PRELOAD="$library" "$scenario" truncated "$gen" 2>&1)
if [ $? -eq 77 ]; then
  echo "SKIP: assembly at points: $log"
else
  report_match "a fused one whose assembly is wrong even by gen's fallback draws one too" "$log" \
    'ferroceed: warning: at points, *P_1d > Q_1d*/shared*right, fused 3, *'
fi
