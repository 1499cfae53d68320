#!/bin/sh
# Usage: doctor.sh COMMAND PROGRAMS BUILD
# PROGRAMS is the folder that build.sh made. BUILD is the Makefile's, with its hosts and its stand-in for CUDA.
set -u
. tests-c/command/common.sh

programs=$2 build=$3 libceed=$3/libceed-f64-cpu
doctor() { "$ferroceed" doctor "$@"; }
# Usage: with VARIABLE=VALUE ARGUMENT...
with() {
  setting=$1
  shift
  env "$setting" "$ferroceed" doctor "$@"
}
# Usage: field EXPRESSION COMMAND...
field() {
  expression=$1
  shift
  "$@" --json | python3 -c 'import json, sys; print(eval(sys.argv[1], json.load(sys.stdin)))' "$expression"
}
passes="/cpu/self/ferroceed  passed: ferroceed served 3 of 3"

check "a program" 0 "*$libceed/lib/libceed.so*0.12.0, a tested version; scalars: double*$passes*\
fused an operator*Faster     no: this libCEED has no GPU backends*Ready to try, but NOTHING WILL BE FASTER*" \
  doctor "$programs/shared"
check "the doctor leaves no cache" 1 "" test -e "$FERROCEED_CACHE_DIR"
check "single precision" 0 "*scalars: float*$passes*" doctor "$build/libceed-f32-cpu/lib/libceed.so"
check "the interface of 1.0, in JSON" 0 "('ready', False, True, True, 'passed', 3, True, True, False)" \
  field '(verdict, host["is_tested"], host["has_apply_add"], host["counts_references"], applies[0]["outcome"],
    applies[0]["served"], 0 < applies[0]["error"] < 1e-14, applies[0]["operator"]["fused"], speed["faster"])' \
  doctor "$build/libceed-layer"
check "a newer libCEED" 0 "*$passes*Warning: libCEED 1.0.0 *is newer than any*" with LAYER_RELEASE=1 "$build/libceed-layer"
check "an unknown variable, even with no libCEED" 3 "*Warning: FERROCEED_CACHEDIR *nearest is FERROCEED_CACHE_DIR*" \
  with FERROCEED_CACHEDIR=x env
for setting in FERROCEED_LOG=loud FERROCEED_VERIFY=some FERROCEED_OPERATORS=often FERROCEED_DISABLE=maybe \
  FERROCEED_SELF_CHECK=maybe ferroceed_log=info; do
  check "$setting is a finding" 3 "*Warning: ${setting%=*}* is ignored*correct that variable*" with $setting env
done
check "so is a report that would be lost" 3 "*Warning: the report will be lost*absent/r.json*set FERROCEED_REPORT*" \
  with FERROCEED_REPORT="$scratch/absent/r.json" env
check "libCEED through another library" 0 "*libCEED *$libceed/lib/libceed.so*$passes*" doctor "$programs/through"
check "libCEED inside one" 0 "*libCEED *$programs/libinside.so*$passes*" doctor "$programs/inside"
check "the program's own search path, through a link" 0 "*libCEED *$programs/private/libceed.so*$passes*" \
  with FAULT=chatter "$programs/link"
check "a path that no preload could hold" 0 "*odd: libs/libceed.so*$passes*" doctor "$programs/odd: libs/libceed.so"
check "no argument, with CEED_DIR" 0 "*$passes*" with CEED_DIR="$libceed"
check "no argument, with the loader's libCEED" 0 "*$passes*" with LD_LIBRARY_PATH="$libceed/lib"
if ldconfig -p 2>/dev/null | grep -q 'libceed\.so '; then
  echo "SKIP: doctor: this machine has a libCEED of its own"
else
  check "no argument and no libCEED" 3 "*Devices*emulator: *Cache*Applies    skipped*finds no libceed.so*" \
    with LD_LIBRARY_PATH=
  check "a library that the loader misses" 1 "*PROBLEM: the loader cannot find libceed.so*LD_LIBRARY_PATH*" \
    with LD_LIBRARY_PATH= "$programs/lost"
fi

check "a static libCEED" 1 "*PROBLEM: *static\" links libCEED statically*libferroceed.a*" doctor "$programs/static"
check "one hidden in a library" 1 "*PROBLEM: *libhidden.so\" links libCEED statically*" doctor "$programs/hidden"
check "one that the program exports" 3 "*Not checked: *exports it*" doctor "$programs/exporting"
if [ -x "$build/loading/static.bin" ]; then
  check "one linked with libferroceed.a" 3 "*Not checked: *needs no preload*" doctor "$build/loading/static.bin"
else
  echo "SKIP: doctor: make test-c has not linked a program with libferroceed.a"
fi
check "a program without libCEED" 3 "*Not checked: *links no libCEED*" doctor env
check "a script is no fault" 3 "*Not checked: *is a script*name the compiled program*" doctor "$0"
check "a wrong CEED_DIR is named" 1 "*PROBLEM: CEED_DIR is wrong: *" with CEED_DIR="$scratch/absent"
check "a missing file, in JSON" 0 "broken problem" field 'verdict + " " + findings[0]["severity"]' doctor "$scratch/absent"
mkfifo "$scratch/pipe"
check "a pipe" 1 "*PROBLEM: *is not a file*" doctor "$scratch/pipe"
head -c 3000 "$programs/shared" >"$scratch/cut"
check "a truncated program" 1 "*PROBLEM: *is neither*" doctor "$scratch/cut"
check "a libCEED that lacks a function" 1 "*PROBLEM: *lacks CeedSetDelegate*use libCEED 0.12.0*" \
  doctor "$build/loading/libceed-without-CeedSetDelegate.so"
check "a wrong timeout" 2 "*expected a positive number of seconds*" doctor --timeout -1

check "stock's right answers do not pass" 1 "*/cpu/self/ref/serial  FAILED*not a resource that ferroceed takes*" \
  doctor --resource /cpu/self/ref/serial "$libceed"
check "FERROCEED_DISABLE" 1 "*skipped: FERROCEED_DISABLE is on*PROBLEM: *unset it*" with FERROCEED_DISABLE=1 "$libceed"
check "FERROCEED_OPERATORS=off is a warning, also on a rank" 0 "*$passes*fused no operator*Warning: *OPERATORS is off*unset it*" \
  env PMI_RANK=1 FERROCEED_OPERATORS=off FERROCEED_REPORT="$scratch/report" "$ferroceed" doctor "$libceed"
check "the doctor leaves no report" 1 "" test -e "$scratch/report.1"
check "a fused operator that is wrong" 1 "*FAILED*PROBLEM: *wrong values: a fused mass operator is off by 1.0e-9*" \
  env REAL_CXX="${CXX:-c++}" CXX="$PWD/tests-c/stand_ins/spoiling-c++.sh" FACTOR=1.000000001 "$ferroceed" doctor "$libceed"
check "no C++ compiler" 1 "*emulator: none*FAILED*cannot run \`absent\`*name one in CXX*" with CXX=absent "$libceed"
check "no temporary folder" 1 "*FAILED*set TMPDIR*" with TMPDIR="$scratch/absent" "$libceed"
mkdir -m 777 "$scratch/open"
check "an open cache is a warning" 0 "*$passes*Warning: other users can write*chmod*" \
  with FERROCEED_CACHE_DIR="$scratch/open" "$libceed"
install_in "$scratch/a space" lib libferroceed.so
check "a library that cannot be preloaded" 1 "*skipped: the library cannot*PROBLEM: *has a space*" \
  "$scratch/a space/bin/ferroceed" doctor "$libceed"

# Usage: is_gone FILE
is_gone() {
  for _ in $(seq 50); do
    [ -s "$1" ] && ! grep -qs '^State:.[^Z]' "/proc/$(cat "$1")/status" && return
    sleep 0.1
  done
  return 1
}
export HUNG_PID_FILE="$scratch/hung"
faulty=$programs/private/app
check "a libCEED that crashes" 1 "*Cache*PROBLEM: *crashed with signal 11*" with FAULT=crash "$faulty"
check "or crashes after its answer" 1 "*PROBLEM: *crashed with signal 7*" with FAULT=crash_at_exit "$faulty"
check "or quits" 1 "*PROBLEM: *ended without an answer*" with FAULT=quit "$faulty"
check "or hangs" 1 "*PROBLEM: *did not end within 2s*--timeout*" with FAULT=hang --timeout 2 "$faulty"
check "the hung process is ended" 0 "" is_gone "$HUNG_PID_FILE"
rm "$HUNG_PID_FILE"
FAULT=hang "$ferroceed" doctor "$faulty" &
while kill -0 $! && [ ! -s "$HUNG_PID_FILE" ]; do sleep 0.1; done
kill $!
check "also when the doctor is" 0 "" is_gone "$HUNG_PID_FILE"

cuda=$build/stand-in-cuda
check "devices and their compiler" 0 "*cuda 0: *(sm_90)*cuda 1: *cuda driver: $cuda/*cuda: NVRTC 0.0 -arch=sm_90*" \
  env LD_LIBRARY_PATH="$cuda" LD_PRELOAD="$cuda/libnvrtc.so.0" "$ferroceed" doctor "$libceed"
# This libCEED claims both vendors.
export LD_LIBRARY_PATH="$programs/driver"
check "a driver that crashes" 1 "*/gpu/cuda/shared *skipped*$passes*Faster     no: this machine has no GPU*PROBLEM: no cuda device: *signal 11*nvidia-smi*" \
  with FAULT=crash "$build/loading/libceed-crowded.so"
check "one that hangs, and is not needed" 3 "*Warning: no cuda device: *did not end within 2s*" \
  with FAULT=hang --timeout 2 env
