#!/bin/sh
# Usage: ranks.sh COMMAND PROGRAM MPIRUN
# 64 ranks start on one QFunction, cold and then warm. PROGRAM applies its operator and checks the result.
# The times are for the record, and no check rests on them.
set -u
. tests-c/command/common.sh

program=$2 mpirun=$3
export REAL_CXX="${CXX:-c++}" COMPILES="$scratch/compiles" CXX="$PWD/tests-c/cache/counting-c++.sh"

# Usage: start RANKS LABEL
# Sets `right` to the number of right results, and `compiles`.
start() {
  : >"$COMPILES"
  before=$(date +%s%N)
  "$mpirun" -n "$1" "$ferroceed" run -- "$program" /cpu/self/ferroceed >"$scratch/output"
  echo "$1 $2: $((($(date +%s%N) - before) / 1000000)) ms"
  right=$(grep -c 'The result is right' "$scratch/output") compiles=$(wc -l <"$COMPILES")
}

start 1 "rank, cold"
kernels=$compiles
check "one rank compiles its kernels" 0 "" test "$kernels" -gt 0
start 1 "rank, warm"
rm -r "$FERROCEED_CACHE_DIR"
start 64 "ranks, cold"
report "64 cold ranks compile each kernel once" "$right $compiles" "64 $kernels"
start 64 "ranks, warm"
report "64 warm ranks compile nothing" "$right $compiles" "64 0"
