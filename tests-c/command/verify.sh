#!/bin/sh
# Usage: verify.sh COMMAND PROGRAMS THREADS [TEST...]
# FERROCEED_VERIFY on the emulator. Each TEST is a program of the C suite, which checks its own results.
# THREADS is the one whose threads add into one array.
set -u
. tests-c/command/common.sh

workload=$2/workload threads=$3 emulator=/cpu/self/ferroceed said='ferroceed: FERROCEED_VERIFY:'
shift 3
# Usage: verified COUNT ARGUMENT...
verified() {
  count=$1
  shift
  FERROCEED_VERIFY=$count "$ferroceed" run --report "$scratch/run.json" -- "$workload" $emulator "$@"
}
summary='(v["applies"], v["wrong"], v["skipped"]) for v in (row["verified"] for row in operators + bases if "verified" in row)'

steps="mass 5 composite 2 interpolate 4"
# shellcheck disable=SC2086 # The steps are words.
{
  report "the program's results and its context keep every bit" "$(verified 3 $steps 2>"$scratch/log")" "$(verified 0 $steps 2>&1)"
  check "one line gives the largest difference" 0 "$said 10 applies matched libCEED's ref; the largest difference is *e-1[567], in *)" \
    cat "$scratch/log"
}
check "only the first applies of each are checked" 0 "$said 3 applies matched*" verified ' 2 ' mass 9 interpolate 1
holds "the report has them" "$scratch/run.json" "[$summary]" "[(2, 0, 0), (1, 0, 0)]"
check "or all" 0 "$said 9 applies matched*" verified all mass 9
check "a result that is all rounding is not wrong" 0 "$said 2 applies matched*" verified 2 constant 2
check "a declined operator has its bases checked" 0 "$said 4 applies matched*in basis interp*" verified 2 in_place 1
check "with nothing to check, it says so" 0 "ferroceed: warning: FERROCEED_VERIFY: no apply of ferroceed's was checked*" verified 1
for count in -1 1.5 some; do
  check "FERROCEED_VERIFY=$count is named, and ignored" 0 "ferroceed: warning: FERROCEED_VERIFY=\"$count\" is not valid*all?mass*marked 1" \
    verified $count mass 1
done

FERROCEED_VERIFY=all "$ferroceed" run -- "$threads" $emulator >"$scratch/log" 2>&1
report "threads that add into one array raise no false alarm" "$? $(grep -c WRONG "$scratch/log")" "0 0"
for test; do
  FERROCEED_VERIFY=2 "$ferroceed" run -- "$test" --core $emulator >"$scratch/output" 2>"$scratch/log"
  report_match "${test##*/} passes, and raises no false alarm" "$? $(cat "$scratch/log")" "0 $said * applies matched*)"
done

export REAL_CXX="${CXX:-c++}" CXX="$PWD/tests-c/stand_ins/spoiling-c++.sh" FACTOR=1.000000001
export FERROCEED_CACHE_DIR="$scratch/spoilt"
check "a kernel that is off by 1e-9 is named, once, and the program goes on" 0 \
  "ferroceed: warning: FERROCEED_VERIFY: Scale (tensor 1D P3 Q4) is WRONG: *e-10, which rounding cannot explain. Report it, \
and set FERROCEED_DISABLE=1 meanwhile?ferroceed: warning: FERROCEED_VERIFY: WRONG in 2 of 2 applies*mass*marked 3" verified 2 mass 3
check "and again by the command" 0 "*Verified 2 applies: 2 wrong*WRONG by *e-10: Scale*" "$ferroceed" report "$scratch/run.json"
report "its result stands" "$(verified 2 mass 3 2>/dev/null)" "$(verified 0 mass 3)"
