#!/bin/sh
# Usage: compare.sh COMMAND PROGRAMS MPIRUN EXAMPLE
# `ferroceed compare` on the emulator, and both it and `ferroceed report` on reports of version 1.
# shellcheck disable=SC2016 # The inner shells expand their own variables.
set -u
. tests-c/command/common.sh

workload=$2/workload mpirun=$3 example=$4 emulator=/cpu/self/ferroceed samples=$PWD/tests-c/command/version-1
mkdir "$scratch/work" && cd "$scratch/work" || exit
compare() { "$ferroceed" compare "$@"; }

compare --json -- "$mpirun" -n 2 "$workload" $emulator mass 4 interpolate 2 >../mpi.json 2>../log
holds "in front of mpirun, each row has both sides" ../mpi.json \
  '[(r[side]["calls"], r[side]["stock_calls"], r[side]["elements"]) for r in operators + bases[:1] for side in ("stock", "ferroceed")]' \
  "[(4, 4, 15), (4, 0, 15), (2, 2, 15), (2, 0, 15)]"
holds "stock compiles nothing of ours" ../mpi.json \
  '(stock["ranks"], ferroceed["ranks"], stock["compile_seconds"], ferroceed["compile_seconds"] > 0)' "(2, 2, 0.0, True)"
report "with --json, the program's output is on the standard error" "$(grep -c '^mass' ../log)" 4
report "nothing is left behind" "$(ls -A)" ""

report "with --output, the standard output is that of one run" "$(compare --output ../table -- "$workload" $emulator mass 4 2>/dev/null)" \
  "$("$ferroceed" run -- "$workload" $emulator mass 4)"
check "and the table is in the file" 0 "On $emulator*x      4         5    yes  Scale*x  wall time*The emulator is slow*" cat ../table
check "a shipped example gets a speed-up" 0 "*launched 0 kernels*[0-9]x *yes  *x  wall time*" compare -- "$example" $emulator
check "the exit status is the program's" 7 "*could not run the program: it exited with status 7*with ferroceed failed*" \
  compare -- "$workload" $emulator exit 7
check "a death by signal too" 137 "*crashed with signal 9*" compare sh -c 'kill -9 $$'
check "a program without libCEED" 0 "*Neither run left a report*" compare true
check "a resource that is not ours" 0 "*no  Scale*both runs were libCEED's own*" compare "$workload" /cpu/self mass 1
report "both runs read a pipe" "$(seq 100000 | compare -- cksum 2>&1 | grep -c "^$(seq 100000 | cksum)")" 2
seq 5 >../five
report "or a file" "$(compare -- wc -l <../five 2>&1 | grep -cx 5)" 2
report "or the start of a pipe that never ends" "$(yes | compare -- head -n 1 2>&1 | grep -cx y)" 2
check "a signal is passed on, and no second run starts" 143 "*stock libCEED?ferroceed: signal 15 has stopped the comparison" \
  compare sh -c 'sleep 0.2 && kill $PPID && exec sleep 100'
report "nothing is left behind then" "$(ls -A)" ""

check "a missing program" 127 '*ferroceed: cannot run "absent": No such file*' compare absent
check "no program" 2 "ferroceed: compare needs a program;*" compare --json
check "an output that cannot be written is refused first" 125 'ferroceed: cannot write "absent/t": No such*' compare --output absent/t true
check "so is a folder with earlier reports" 125 "ferroceed: cannot write*has files already*" compare --keep "$samples" true
check "a rank cannot compare" 125 "*ferroceed compare -- mpirun*" "$mpirun" -n 2 "$ferroceed" compare true

# The samples have made-up times. They are a job of two ranks on gen, whose composite stock times as a whole.
replay() { compare "$@" -- sh -c 'cp "$0/$(basename "${FERROCEED_REPORT%/*}")"/* "${FERROCEED_REPORT%/*}"' "$samples" 2>/dev/null; }
replay --json >../samples.json
holds "a composite is matched with its parts, at the pace of the slower rank" ../samples.json \
  '[(len(o.get("parts", [])), o["stock"]["seconds"], o["ferroceed"]["seconds"], o["speedup"], o["ferroceed"]["calls"]) for o in operators]' \
  "[(2, 12.0, 4.0, 3.0, 1000), (0, 1.0, 1.0, 1.0, 10), (0, 0.25, 0.125, None, 1)]"
check "in the table too" 0 "*12.0 s     4.00 s     3.00x   1000      3000    yes  Diffusion + Robin (*Not fused: Update*" replay

show() { "$ferroceed" report "$@"; }
report "reports of version 1 are read as they always were" "$(show "$samples/ferroceed")" "$(cat "$samples/table.txt")"
first=$samples/ferroceed/run.json
check "a missing rank is noticed, and a file counts once" 0 "*only 1 of the job's 2 ranks." show "$first" "$samples/stock/../ferroceed/run.json"
check "so are different runs" 0 "*come from different runs*" show "$samples/stock" "$samples/ferroceed"
printf '\357\273\277' | cat - "$first" | sed 's/$/\r/; s/"pid"/"later": [1], &/' >../saved.json
report "a mark, other line ends and unknown keys change nothing" "$(show ../saved.json)" "$(show "$first")"
# Usage: refused NAME PATTERN SED_SCRIPT
refused() {
  sed "$3" "$first" >../bad.json
  check "$1" 1 "ferroceed: cannot read \"../bad.json\": $2" show ../bad.json
}
refused "a later version" "*has version 2*use a newer one" 's/"version": 1/"version": 2/'
refused "a file that is cut short" "it is not whole JSON: EOF*" 20q
refused "an empty one" "it is empty" d
refused "other JSON" "it is not a report*" /format/d
refused "a wrong value, with its line" "invalid type: string*at line*" 's/"calls": 1000/"calls": "many"/'
refused "an impossible one" "*impossible time*" 's/"seconds": /&-/'
check "an endless one" 1 "*over the limit of 64 MiB" show /dev/zero
check "a missing one" 1 'ferroceed: cannot read "absent": No such*' show absent
check "a folder with none" 1 "ferroceed: there is no report in*" show .
check "no file" 2 "ferroceed: report needs a file;*" show
