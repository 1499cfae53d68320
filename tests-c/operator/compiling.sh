#!/bin/sh
# Usage: compiling.sh LIBRARY SCENARIO RESOURCE
# The disk cache and a QFunction's source, over several processes.
set -u
. tests-c/support/report.sh
unset FERROCEED_OPERATORS

library=$1 scenario=$2 resource=$3
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

# Usage: said FACTOR SETTING...
said() {
  factor=$1
  shift
  env LD_PRELOAD="$library" FERROCEED_CACHE_DIR="$scratch/cache" TMPDIR="$scratch" "$@" \
    "$scenario" "$scratch/q.h:Multiple" "$resource" "$factor" 2>&1
}

# Neither the size nor the time of the file gives the edit away.
set_factor() {
  echo "#define FACTOR $1" >"$scratch/inner.h"
  touch -r "$scratch/q.h" "$scratch/inner.h"
}

echo '#include "inner.h"' >"$scratch/outer.h"
cat >"$scratch/q.h" <<'END'
#include "outer.h"
CEED_QFUNCTION(Multiple)(void *ctx, const CeedInt Q, const CeedScalar *const *in, CeedScalar *const *out) {
  for (CeedInt i = 0; i < 2 * Q; i++) out[0][i] = FACTOR * in[0][i];
  return 0;
}
END

set_factor 2
report "a cold cache compiles" "$(said 2)" "right, fused 3, compiled something"
report "a warm cache compiles nothing" "$(said 2)" "right, fused 3, compiled nothing"
set_factor 3
report "an edited header is compiled anew" "$(said 3)" "right, fused 3, compiled something"

# Stock cannot compile it either.
set_factor no_such_name
log=$(said 3 FERROCEED_LOG=info)
report_match "a failed compile is declined" "$log" '*not fused: *Multiple*'
report_match "and does not run old code" "$log" '*an error, fused 0, *'
kept=$(echo "$log" | grep -o "/[^ \"']*" | sed 's/[.,;:)]*$//' | grep -F /ferroceed-failed- | while read -r path; do
  [ -f "$path" ] && grep -rlsF no_such_name "$(dirname "$path")"
done)
report_match "the message names a file that keeps the source" "$kept" '/*'
