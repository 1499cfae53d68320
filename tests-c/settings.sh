#!/bin/sh
# Usage: settings.sh LIBRARY SERVED WHO_ANSWERS
# What the settings print and turn off.
set -u
. tests-c/support/report.sh

library=$1 served=$2 who_answers=$3
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

# Standard error of a run that applies one kernel three times in each of two Ceeds.
said() {
  { env LD_PRELOAD="$library" FERROCEED_CACHE_DIR="$scratch" "$@" \
    "$served" /cpu/self/ferroceed /cpu/self/ferroceed >/dev/null; } 2>&1 || echo "exit status $?"
}

# The table's one row, as calls, whether compiling took time, disk hits and memory hits.
row() { echo "$1" | awk '$NF ~ /^ferroceed_/ { print $2, ($3 > 0), $4, $5 }'; }

answer() {
  env LD_PRELOAD="$library" "$@" "$who_answers" --stand-ins /gpu/cuda/shared 2>&1
}

log=$(said FERROCEED_LOG=info)
report_match "info names the resource" "$log" "*ferroceed: added /cpu/self/ferroceed at*"
report_match "info names the host and its features" "$log" "*ferroceed: libCEED *libceed.so*ApplyAdd*"
report_match "info names the device" "$log" '*"/cpu/self/ferroceed" runs on *emulator*'
report "the table counts calls and a compile" "$(row "$log")" "6 1 0 1"
report "the table counts a disk hit" "$(row "$(said FERROCEED_LOG=info)")" "6 0 1 1"
report_match "info names a displaced backend" "$(answer FERROCEED_LOG=info)" "*took /gpu/cuda/shared *"

for setting in FERROCEED_LOG=INFO FERROCEED_LOG=1 FERROCEED_LOG=debug CEED_DEBUG=1; do
  report "$setting logs" "$(row "$(said $setting)")" "6 0 1 1"
done
for setting in UNRELATED=1 FERROCEED_LOG= FERROCEED_LOG=warn FERROCEED_LOG=0; do
  report "$setting prints nothing" "$(said $setting)" ""
done
report "FERROCEED_LOG overrules CEED_DEBUG" "$(said CEED_DEBUG=1 FERROCEED_LOG=off)" ""
report "a wrong level is named" "$(said FERROCEED_LOG=loud)" \
  'ferroceed: warning: FERROCEED_LOG="loud" is not valid, and is ignored: expected off or warn or info'

for value in 1 true YES on; do
  report "FERROCEED_DISABLE=$value" "$(answer FERROCEED_DISABLE=$value)" "stock "
done
for value in 0 False ''; do
  report "FERROCEED_DISABLE=$value" "$(answer FERROCEED_DISABLE="$value")" "ferroceed "
done
report_match "a wrong switch is named" "$(answer FERROCEED_DISABLE=maybe)" \
  '*FERROCEED_DISABLE="maybe" is not valid*ferroceed '
report "off silences warnings" "$(answer FERROCEED_DISABLE=maybe FERROCEED_LOG=off)" "ferroceed "
