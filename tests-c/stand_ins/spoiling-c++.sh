#!/bin/sh
# The emulator's compiler, which first multiplies every result of a fused QFunction by $FACTOR.
set -eu
for word; do
  [ "${last:-}" != -I ] || stage=$word/stages/qfunction.h
  last=$word
done
if [ -f "${stage:-}" ]; then
  sed -i "s/out\[i\] = r_out\[i\];/out[i] = r_out[i] * Scalar($FACTOR);/" "$stage"
  grep -qF "Scalar($FACTOR)" "$stage" || { echo "$0 no longer finds its line in $stage" >&2 && exit 1; }
fi
exec "$REAL_CXX" "$@"
