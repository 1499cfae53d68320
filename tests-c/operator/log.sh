#!/bin/sh
# Usage: log.sh LIBRARY SCENARIO
# What FERROCEED_OPERATORS chooses, and what the log says of operators, on the emulator.
set -u
. tests-c/support/report.sh
unset FERROCEED_OPERATORS

library=$1 scenario=$2 emulator=/cpu/self/ferroceed

# Usage: said WHAT SETTING...
said() {
  what=$1
  shift
  env LD_PRELOAD="$library" "$@" "$scenario" "$what" $emulator 2>&1
}

# Usage: count TEXT PATTERN
count() { echo "$1" | grep -c "$2"; }

for value in on ON '' ordered; do
  report_match "FERROCEED_OPERATORS=$value fuses in silence" "$(said plain FERROCEED_OPERATORS="$value")" 'right, fused 3, *'
done
for value in off OFF; do
  report_match "FERROCEED_OPERATORS=$value" "$(said plain FERROCEED_OPERATORS=$value)" 'right, fused 0, *'
done
report_match "a wrong value is named, and ignored" "$(said plain FERROCEED_OPERATORS=sometimes)" \
  'ferroceed: warning: FERROCEED_OPERATORS="sometimes" is not valid*ordered*right, fused 3, *'

log=$(said plain FERROCEED_LOG=info)
report_match "the table names the QFunction" "$(count "$log" '^ferroceed: .* ferroceed_Operator[^ ]*Mix')" '[1-9]'
report "a fused operator is not called unfused" "$(count "$log" 'not fused')" 0

log=$(said plain FERROCEED_LOG=info FERROCEED_OPERATORS=off)
report "off builds no operator kernel" "$(count "$log" ferroceed_Operator)" 0
report_match "off runs the bases' kernels" "$(count "$log" '^ferroceed: .* ferroceed_Tensor')" '[1-9]'

report_match "a declined operator is silent" "$(said overlapping)" 'right, fused 0, *'
log=$(said overlapping FERROCEED_LOG=info)
report "info tells of it once" "$(count "$log" 'not fused: ')" 1
report "with the QFunction and the reason" "$(echo "$log" | grep 'not fused: ' | grep Mix | grep -c overlap)" 1
report "and not as a warning" "$(count "$log" warning)" 0
log=$(said overlapping FERROCEED_OPERATORS=ordered)
report "ordered warns of it once" "$(count "$log" '^ferroceed: warning: .*not fused: .*Mix')" 1

report_match "a wrong way to sum is named" \
  "$(emulator=$emulator:sums=sideways && said plain CEED_ERROR_HANDLER=exit)" '*sideways*atomic*'
