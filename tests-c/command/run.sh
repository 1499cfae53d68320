#!/bin/sh
# Usage: run.sh COMMAND PROGRAMS [MPIRUN]
# PROGRAMS is the folder that build.sh made.
# shellcheck disable=SC2016 # The inner shells expand their own variables.
set -u
. tests-c/command/common.sh

programs=$2 mpirun=${3:-} emulator=/cpu/self/ferroceed
run() { "$ferroceed" run -- "$@"; }

check "the program gets ferroceed" 0 $emulator run "$programs/shared" $emulator
check "also through another library" 0 $emulator run "$programs/through" $emulator
report "without the command, it does not" "$("$programs/shared" $emulator 2>/dev/null | grep -cx $emulator)" 0

bytes=$(printf '\377')
report "arguments pass as they are" "$("$ferroceed" run printf '<%s>' -- --help '' 'a  $b' "$bytes")" \
  "<--><--help><><a  \$b><$bytes>"
report "so does the input" "$(echo text | run cat)" text
report "the environment changes in two variables" "$(run env | grep -v '^LD_PRELOAD=\|^FERROCEED_INTERNAL_RUN=\|^_=' | sort)" \
  "$(env | grep -v '^_=' | sort)"
check "an earlier preload stays first" 0 "libm.so.6:libdl.so.2:*/libferroceed.so*" \
  env LD_PRELOAD='libm.so.6 libdl.so.2' "$ferroceed" run -- printenv LD_PRELOAD
report "running twice preloads once" "$(run "$ferroceed" run -- printenv LD_PRELOAD)" "$(run printenv LD_PRELOAD)"

check "the exit status is the program's" 42 "" run sh -c 'exit 42'
check "so is a death by signal" 0 -15 \
  python3 -c 'import subprocess, sys; print(subprocess.call(sys.argv[1:]))' "$ferroceed" run -- sh -c 'kill $$'
"$ferroceed" run -- sh -c 'echo $$' >"$scratch/pid" &
wait
report "a signal for the command goes to the program: they are one process" "$(cat "$scratch/pid")" $!
for signals in --default-signal --ignore-signal=PIPE,HUP,CHLD --block-signal=USR1,TERM; do
  set -- grep '^Sig[BI]' /proc/self/status
  report "signals are as $signals left them" "$(env $signals "$ferroceed" run -- "$@")" "$(env $signals "$@")"
done

check "a missing program" 127 'ferroceed: cannot run "no such program": No such file*' run "no such program"
check "one in the current folder" 127 '*; for the one in this folder, put ./ before*' \
  env -C "$programs" "$ferroceed" run through
echo "#!$scratch/absent" >"$scratch/script" && chmod +x "$scratch/script"
check "one whose interpreter is missing" 127 '*; the file is there, so its interpreter*' run "$scratch/script"
check "one that cannot be run" 126 'ferroceed: cannot run "./Cargo.toml": Permission denied*' run ./Cargo.toml
check "no program" 2 "ferroceed: run needs a program;*" run
check "an unknown command" 2 'ferroceed: there is no command "walk";*' "$ferroceed" walk
check "help" 0 "*ferroceed run*ferroceed compare*ferroceed report*ferroceed doctor*ferroceed cache*" "$ferroceed" --help
check "the version" 0 "ferroceed $(sed -n 's/^version = "\(.*\)"/\1/p' Cargo.toml)" "$ferroceed" --version

serial=/cpu/self/ref/serial
warning='ferroceed: warning: "*/static" links libCEED statically, so preloading has no effect*libferroceed.a*'
check "a stripped, static libCEED gets a warning, and runs" 0 "$warning$serial" run "$programs/static" $serial
check "also from PATH" 0 "$warning$serial" env PATH="$programs:$PATH" "$ferroceed" run static $serial
check "also behind a launcher" 0 "$warning$serial" run env A=1 "$programs/static" $serial
check "but not as a mere argument" 0 "" run test -f "$programs/static"
check "nor with the log off" 0 $serial env FERROCEED_LOG=off "$ferroceed" run "$programs/static" $serial
check "an exported one is served, with a milder warning" 0 "ferroceed: warning: *can only add backends*$emulator" \
  run "$programs/exporting" $emulator

for place in lib/libferroceed.so.0 lib64/libferroceed.so; do
  prefix=$scratch/$(dirname $place)
  install_in "$prefix" "$(dirname $place)" "$(basename $place)"
  ln -sf "$prefix/bin/ferroceed" "$scratch/link"
  check "a link to the command finds $place" 0 "$prefix/$place" "$scratch/link" run printenv LD_PRELOAD
done
rm "$prefix/$place"
alone() { "$scratch/link" run -- "$@"; }
for _ in $(seq 16); do alone "$programs/shared" $emulator & done >"$scratch/ranks" 2>&1
wait
copy=$(alone printenv LD_PRELOAD)
report "with no library, 16 ranks at once unpack the command's copy" "$(grep -cx $emulator "$scratch/ranks")" 16
report "into one file" "$(find "$XDG_DATA_HOME" -type f)" "$copy"
check "which is the library" 0 "" cmp "$copy" "$library"
truncate -s 5000 "$copy"
check "a damaged copy is replaced" 0 $emulator alone "$programs/shared" $emulator
chmod g+w "$XDG_DATA_HOME/ferroceed"
check "one that others could replace is refused" 125 "*other users can write to it*XDG_DATA_HOME*" alone true
check "a missing library, and no place for the copy" 125 \
  "ferroceed: libferroceed.so is in none of*XDG_DATA_HOME*--library" \
  env XDG_DATA_HOME=/dev/null "$scratch/link" run true
check "a missing home is not made for it" 125 "*no home folder*" \
  env XDG_DATA_HOME= HOME="$scratch/absent" "$scratch/link" run true
check "a wrong library" 125 "*is not libferroceed.so" "$ferroceed" run --library "$programs/libthrough.so" true
check "a file that is no library" 125 "*nor a shared library" "$ferroceed" run --library Cargo.toml true
for fault in "a space" a:colon; do
  install_in "$scratch/$fault" lib libferroceed.so
  check "a path with $fault is refused" 125 "ferroceed: * has a ${fault#a?}, which LD_PRELOAD cannot hold;*--library" \
    "$scratch/$fault/bin/ferroceed" run -- echo started
  ln -sf "$scratch/$fault/lib/libferroceed.so" "$scratch/plain.so"
  check "and the remedy works" 0 $emulator \
    "$scratch/$fault/bin/ferroceed" run --library "$scratch/plain.so" -- "$programs/shared" $emulator
done

if [ -n "$mpirun" ]; then
  both="$emulator?$emulator"
  check "mpirun starts the command" 0 "$both" "$mpirun" -n 2 "$ferroceed" run -- "$programs/shared" $emulator
  check "the command starts mpirun" 0 "$both" run "$mpirun" -n 2 "$programs/shared" $emulator
  check "mpirun sees the exit status" 7 "*" "$mpirun" -n 2 "$ferroceed" run -- sh -c 'exit 7'
  check "a static libCEED behind mpirun gets the warning" 0 "$warning" run "$mpirun" -n 2 "$programs/static" $serial
else
  echo "SKIP: run: no mpirun was given"
fi
