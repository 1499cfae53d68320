#!/bin/sh
# Usage: report_gpu.sh COMMAND PROGRAMS STAND_IN EVENTS CUDA
# The report, the comparison and FERROCEED_VERIFY on the stand-ins for GPUs. STAND_IN is the libCEED with HIP,
# and may be missing. EVENTS is cuda_events.c, and CUDA the folder of its driver.
set -u
. tests-c/command/common.sh

workload=$2/workload stand_in=$3 events=$4 cuda=$5
cd "$scratch" || exit

on_cuda() {
  env LD_LIBRARY_PATH="$cuda" LD_PRELOAD="$library:$cuda/libnvrtc.so.0" FERROCEED_CACHE_DIR=off "$@"
}
timed() { on_cuda FERROCEED_REPORT=run.json "$events" "$@"; }
row='[(b["calls"], b["setup_calls"], round(b["seconds"], 5)) for b in bases if b["calls"]]'

check "with no report, there are no events" 0 "waits 0, records 0, events 0, left 0, misplaced 0" on_cuda "$events" keeps_up 1000
check "with one, no apply waits, few are timed, and events are used again" 0 \
  "waits 0, records [0-9][0-9][0-9], events 0, left 0, misplaced 0" timed keeps_up 200000
holds "the time is the device's" run.json "$row, resources[0]['device']" "([(200000, 1, 1.0)], 'CUDA device 1 (sm_90)')"
check "a device that lags has a limited number of events" 0 "waits 0, records 254, events 254, left 0, misplaced 0" timed lags 200000
holds "and still the right time" run.json "$row" "[(200000, 1, 1.0)]"
timed leaks 2 >/dev/null
holds "the last lap is read at exit" run.json "$row" "[(2, 1, 1e-05)]"
check "but not after a reset of the device" 0 "*could not be timed*cuCtxGetApiVersion*" timed resets 2
check "an event that cannot be made costs only its sample" 0 "*could not be timed*out of memory*left 0, misplaced 0" timed no_memory 100
holds "and no call" run.json 'sum(b["calls"] for b in bases)' 100

if [ ! -d "$stand_in" ]; then
  echo "SKIP: report_gpu: no HIP headers"
  exit
fi
export LD_LIBRARY_PATH="$stand_in/lib" FERROCEED_SELF_CHECK=off

"$ferroceed" compare --json --keep gen -- "$workload" /gpu/hip composite 6 interpolate 3 diagonal 1 >gen.json 2>/dev/null
holds "gen's operators are matched between the runs" gen.json \
  '{(o["stock"]["calls"], o["stock"]["fused"], o["ferroceed"]["calls"], o["ferroceed"]["fused"], o["speedup"] > 0) for o in operators}' \
  "{(6, False, 6, True, True)}"
holds "its bases are stock's in both, and its fallback's assembly is seen" gen.json \
  '[(r["stock"]["stock_calls"], r["ferroceed"]["stock_calls"]) for r in bases + assembly if r["stock"]["calls"]]' "[(3, 3), (1, 1)]"
holds "stock is timed with events too" "$(echo gen/stock/*)" 'resources[0]["name"], resources[0]["device"][:12]' "('/gpu/hip/gen', 'HIP device 0')"
check "a basis that shared hands on to ref is watched once" 0 "interpolate*" \
  "$ferroceed" run --report run.json -- "$workload" /gpu/hip/gen dense 3
holds "and its calls are counted" run.json 'sum(b["calls"] for b in bases)' 3
check "a busy device is no failure" 0 "mass*marked 50" \
  env HIP_STAND_IN_FAULT=busy "$ferroceed" run --report run.json -- "$workload" /gpu/hip/shared mass 50
holds "and its laps are read later" run.json 'operators[0]["timed_calls"] > 0' True
check "a libCEED without MAGMA cannot run on it" 0 \
  "*yes  Scale*Stock libCEED could not run the program: it crashed*built without /gpu/hip/magma, which ferroceed supplies." \
  "$ferroceed" compare -- "$workload" /gpu/hip/magma mass 2

nothing='ferroceed: warning: nothing ran on ferroceed: the program asked for'
check "a run on ref is told what to ask for" 0 "$nothing \"/gpu/hip/ref\"; ask for /gpu/hip/gen, /gpu/hip/shared or /gpu/hip/magma?mass*" \
  "$ferroceed" run -- "$workload" /gpu/hip/ref mass 1
check "a fused gen is told nothing" 0 "mass*" "$ferroceed" run -- "$workload" /gpu/hip mass 1
check "one that declined everything is" 0 "$nothing*no operator could be fused*" "$ferroceed" run -- "$workload" /gpu/hip in_place 1
check "and one with FERROCEED_OPERATORS=off" 0 "$nothing*unset FERROCEED_OPERATORS*" \
  env FERROCEED_OPERATORS=off "$ferroceed" run -- "$workload" /gpu/hip mass 1

verified() { env FERROCEED_VERIFY=2 "$@"; }
for resource in /gpu/hip/gen /gpu/hip/shared; do
  check "$resource is verified, and its context written once" 0 "ferroceed: FERROCEED_VERIFY: 2 applies matched*marked 3" \
    verified "$ferroceed" run -- "$workload" $resource mass 3
done
check "so is a basis" 0 "*2 applies matched*basis interp*" verified "$ferroceed" run -- "$workload" /gpu/hip/shared interpolate 3
check "a kernel that loses a block is found out, in an operator and in a basis" 0 \
  "*Scale (tensor 1D P3 Q4) is WRONG*basis interp (tensor 1D P3 Q4) is WRONG*WRONG in 2 of 2 applies*" \
  verified HIP_STAND_IN_FAULT=lost_block "$ferroceed" run -- "$workload" /gpu/hip/shared mass 1 interpolate 1
