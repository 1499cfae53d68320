#!/bin/sh
# Usage: report.sh COMMAND PROGRAMS MPIRUN
# What a run writes and says, on the emulator. PROGRAMS is the folder that build.sh made.
# shellcheck disable=SC2016 # The inner shells expand their own variables.
set -u
. tests-c/command/common.sh

programs=$2 mpirun=$3 workload=$2/workload emulator=/cpu/self/ferroceed
cd "$scratch" || exit
# Usage: reported FILE ARGUMENT...
reported() {
  file=$1
  shift
  "$ferroceed" run --report "$file" -- "$workload" "$@"
}
preloaded() { env LD_PRELOAD="$library" "$@"; }

set -- mass 7 composite 3 interpolate 4 diagonal 1
output=$(reported cold.json $emulator "$@" 2>&1)
report "a report changes nothing that the program prints" "$output" "$(preloaded "$workload" $emulator "$@" 2>&1)"
holds "its head" cold.json '(format, version, rank, stock, program[-9:], resources[0]["served"])' \
  "('ferroceed-report', 1, None, False, '/workload', True)"
holds "each kind of operator has a row, with the parts of composites" cold.json \
  'sorted((o["qfunction"], o["inputs"][0]["mode"], o["calls"], o["elements"], o["fused"]) for o in operators)' \
  "[('Scale', 'grad', 3, 5, True), ('Scale', 'interp', 10, 5, True)]"
holds "with its shapes" cold.json 'operators[0]["shapes"]' "[{'space': 'tensor', 'dim': 1, 'p': 3, 'q': 4, 'components': 1}]"
# 11 nodes in and out, 20 points of data, and 15 offsets.
holds "and its bytes" cold.json '{o["bytes"] / o["calls"] for o in operators}' "{$(((2 * 11 + 20) * 8 + 15 * 4)).0}"
holds "its speed is those over its time" cold.json \
  '[abs(o["bytes_per_second"] * o["seconds"] / o["bytes"] - 1) < 1e-9 for o in operators]' "[True, True]"
holds "compiles stand apart" cold.json '[0 < o["seconds"] < o["compile_seconds"] for o in operators]' "[True, True]"
holds "only the program's own applies of a basis are listed" cold.json \
  '[(b["action"], b["calls"], b["stock_calls"], b["bytes"]) for b in bases if b["calls"]]' "[('interp', 4, 0, $((4 * 5 * 7 * 8)))]"
holds "assembly has its list" cold.json '[(a["qfunction"], a["calls"], a["seconds"] > 0) for a in assembly]' "[('Scale', 1, True)]"
check "the command shows it" 0 "*/workload on $emulator*yes  Scale (tensor 1D P3 Q4) interp:1 none:1 > interp:1*basis interp*of Scale*" \
  "$ferroceed" report cold.json

reported run.json $emulator mass 2 in_place 3 exit 5 >/dev/null
report "the exit status is the program's" $? 5
holds "a declined apply has its reason and its remedy, though nothing was destroyed" run.json \
  '[(o["fused"], o["calls"], o["stock_calls"], o["reason"], o["remedy"]) for o in operators]' \
  "[(False, 5, 3, 'an output overlaps another of its vectors', 'give the output memory of its own')]"
FERROCEED_OPERATORS=off reported run.json $emulator mass 2 >/dev/null
holds "a second run replaces it, and tells of FERROCEED_OPERATORS" run.json \
  '(operators[0]["calls"], operators[0]["reason"], sum(b["calls"] for b in bases))' "(2, 'FERROCEED_OPERATORS is off', 0)"
reported run.json /cpu/self/opt/blocked mass 20001 >/dev/null 2>&1
holds "stock's operators are counted exactly too" run.json '(operators[0]["calls"], operators[0]["reason"])' \
  "(20001, \"/cpu/self/opt/blocked is libCEED's own backend\")"
check "short-lived operators take no memory" 0 "*churn 0 bytes an operator*" reported run.json /cpu/self/ref/serial churn 20000
holds "and lose no call, however many kinds there are" run.json '(len(operators), sum(o["calls"] for o in operators))' "(1001, 20000)"
check "a handler may jump out of a call" 0 "jumped*" reported run.json $emulator jump 1
holds "and the next one counts" run.json 'sum(b["calls"] for b in bases)' 2
mkdir forked
check "a forked child ends" 0 "mass*marked 2?mass *" reported forked/%p.json $emulator mass 2 fork 9
holds "and leaves its parent's report alone" "$(echo forked/*)" 'operators[0]["calls"]' 2
FERROCEED_REPORT=run.json "$programs/linked" $emulator mass 4 >/dev/null
holds "a program that links ferroceed behind libCEED reports too" run.json '(operators[0]["calls"], operators[0]["fused"])' "(4, True)"

# Names

name=$(printf 'a"\\\033[2J\n\302\233%%s\377\342\200\256é')
QFUNCTION_NAME=$name reported name.json $emulator in_place 1 >/dev/null
holds "a name stays whole in the file" name.json 'ascii(operators[0]["qfunction"])' "'"'a"\\\x1b[2J\n\x9b%s\ufffd\u202e\xe9'"'"
report "which is plain ASCII" "$(LC_ALL=C grep -c '[^ -~]' name.json)" 0
report "the table shows its controls as text" \
  "$("$ferroceed" report name.json | grep -cF 'a"\\u{1b}[2J\n\u{9b}%s�\u{202e}é')" 2

# Files

mkdir ranks marks '50%run' && cd '50%run' && "$ferroceed" run --report r.json -- env -C / "$workload" $emulator && cd .. || exit
check "a name is taken from the command's folder" 0 "" test -s '50%run/r.json'
"$mpirun" -n 2 "$ferroceed" run --report ranks/run.json -- "$workload" $emulator mass 3 >/dev/null
report "ranks write a file each, with no mark in the name" "$(echo ranks/*)" "ranks/run.1.json ranks/run.json"
"$ferroceed" report --json ranks >merged.json
holds "the command merges them" merged.json '(ranks, notes, [(o["calls"], o["elements"], 1 <= o["imbalance"] <= 2) for o in operators])' \
  "(2, [], [(3, 15, True)])"
"$ferroceed" run --report 'marks/%r of 100%%-%p' -- "$mpirun" -n 2 "$workload" $emulator >/dev/null
report_match "marks are filled in, and the launcher writes nothing" "$(echo marks/*)" "marks/0 of 100%-*[0-9] marks/1 of 100%-*[0-9]"
check "log lines carry the rank" 0 "*ferroceed: ?rank 1? \"$emulator\" runs on*" \
  env FERROCEED_LOG=info "$mpirun" -n 2 "$ferroceed" run -- "$workload" $emulator
check "on is a name" 0 "" sh -c 'FERROCEED_REPORT=ON LD_PRELOAD=$0 "$@" >/dev/null && rm ferroceed-report.json' "$library" "$workload" $emulator
for word in off Disabled '"off"' ' '; do
  FERROCEED_REPORT=$word preloaded "$workload" $emulator >/dev/null
  check "[$word] is none" 1 "" test -e "$word" -o -e ferroceed-report.json
done
reported /dev/stdout $emulator mass 1 >both.txt
check "a report into the program's output erases none of it" 0 "*mass 0x*" cat both.txt
report "and is there too" "$(grep -c ferroceed-report both.txt)" 1

lost='ferroceed: warning: the report will be lost unless' failed='ferroceed: warning: cannot write the report to'
check "a missing folder is told of early, and at exit" 0 "$lost*No such file*$failed*absent/r.json*mass*" \
  reported absent/r.json $emulator mass 1
check "a folder" 0 "$lost*directory*$failed*" reported ranks $emulator
check "one that is yet to be made" 0 "$lost*directory*$failed*" reported reports/ $emulator
check "a full disk" 0 "*$failed*No space left*" reported /dev/full $emulator
mkfifo pipe
check "a pipe that nobody reads" 0 "*$failed*" reported pipe $emulator
check "ulimit -f" 0 "*$failed*too large*" sh -c 'ulimit -f 0 && "$@"' sh "$ferroceed" run --report big.json -- "$workload" $emulator
check "FERROCEED_DISABLE" 0 "*is not watched: FERROCEED_DISABLE is on*" \
  env FERROCEED_DISABLE=1 "$ferroceed" run --report run.json -- "$workload" /cpu/self
check "--report with no name" 2 "*lacks the name of its file*" "$ferroceed" run --report -- "$workload"

# When nothing was served

nothing='ferroceed: warning: nothing ran on ferroceed: the program asked for "/cpu/self"'
check "a run on stock says so, and what to ask for" 0 "$nothing; build libCEED with CUDA or HIP*$emulator without a GPU?marked 0" \
  "$ferroceed" run -- "$workload" /cpu/self
report "once for a job" "$("$ferroceed" run -- "$mpirun" -n 2 "$workload" /cpu/self 2>&1 | grep -c ferroceed:)" 1
check "or that FERROCEED_DISABLE is on" 0 "$nothing; FERROCEED_DISABLE is on*" env FERROCEED_DISABLE=1 "$ferroceed" run -- "$workload" /cpu/self
check "not with the log off" 0 "marked 0" env FERROCEED_LOG=off "$ferroceed" run -- "$workload" /cpu/self
check "nor with a mere preload" 0 "marked 0" preloaded "$workload" /cpu/self

# Profilers

ranges="[Scale]?[Scale]?mass*[basis interp]?interpolate*[linearization of Scale]?diagonal*"
ranges=$(echo "$ranges" | sed 's/[][]/\\&/g')
set -- "$workload" $emulator mass 2 interpolate 1 diagonal 1
check "NVTX gets a range for each call" 0 "$ranges" preloaded NVTX_INJECTION64_PATH="$programs/roctx/libroctx64.so.4" "$@"
for variable in ROCPROF_MARKER_API_TRACE=1 ROCPROFILER_ROCTX_TRACE=1 ROCTRACER_DOMAIN=:roctx:hip; do
  check "so does ROCTx, with $variable" 0 "$ranges" preloaded LD_LIBRARY_PATH="$programs/roctx" $variable "$@"
done
check "but not for being at hand" 0 "mass*" preloaded LD_LIBRARY_PATH="$programs/roctx" ROCPROF_MARKER_API_TRACE=0 "$@"
check "a profiler that is not there stops nothing" 0 "ferroceed: warning: the profiler gets no ranges: cannot load*mass*" \
  preloaded NVTX_INJECTION64_PATH="$scratch/absent.so" "$@"
