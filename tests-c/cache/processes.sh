#!/bin/sh
# Usage: processes.sh LIBRARY SERVED FAULTS
# The disk cache, as whole processes see it. Each applies one kernel and checks the result.
set -u
. tests-c/support/report.sh

library=$1 served=$(realpath "$2") faults=$(realpath "$3")
scratch=$(mktemp -d /tmp/ferroceed-XXXXXX)
trap 'rm -rf "$scratch"' EXIT
cache=$scratch/cache
export REAL_CXX="${CXX:-c++}" COMPILES="$scratch/compiles" TMPDIR="$scratch" HOME="$scratch/home"
export CXX="$PWD/tests-c/cache/counting-c++.sh" FERROCEED_CACHE_DIR="$cache"
unset XDG_CACHE_HOME FERROCEED_SHARED_CACHE
cd "$scratch" || exit 2

run() {
  { env LD_PRELOAD="$library" "$@" "$served" /cpu/self/ferroceed >/dev/null; } 2>&1 || echo failed
}
compiles() { wc -l <"$COMPILES"; }
files() { find "$1" -type f 2>/dev/null | wc -l; }
start_afresh() { rm -rf "$cache" "$HOME" && mkdir "$HOME" && : >"$COMPILES"; }

# Prints what the process said, if anything, and then how many kernels it compiled.
once() {
  : >"$COMPILES"
  echo "$(run "$@")$(compiles)"
}

start_crowd() { for _ in $(seq 64); do run >>crowd.log & done; }

start_afresh
report "the second process compiles nothing" "$(once) $(once)" "1 0"
report "the folder and its entry are private" "$(stat -c %a "$cache" "$cache"/* | xargs)" "700 600"

truncate -s 5000 "$cache"/*
report "a truncated entry is replaced" "$(once) $(once)" "1 0"

chmod 666 "$cache"/*
report "an entry that others can write is replaced" "$(once) $(once)" "1 0"

for mode in 770 1777; do
  chmod $mode "$cache"
  report_match "a folder of mode $mode is not read" "$(once)" "*other users can write to*folder1"
done
chmod 700 "$cache"
if chown 12345 "$cache" 2>/dev/null; then
  report_match "another user's folder is not read" "$(once)" "*other users can write to*folder1"
else
  echo "SKIP: another user's folder is not read: only root can make one"
fi

start_afresh
start_crowd
wait
report "64 processes compile once" "$(compiles)$(cat crowd.log) $(files "$cache")" "1 1"

start_afresh
STALL=1 LD_PRELOAD=$library "$served" /cpu/self/ferroceed >/dev/null &
victim=$!
while [ "$(compiles)" -eq 0 ] && kill -0 $victim; do sleep 0.05; done
start_crowd
sleep 1
kill -9 $victim
wait
report "one takes over from a process that is killed" "$(compiles)$(cat crowd.log)" "2"

start_afresh
faulty="LD_PRELOAD=$library:$faults"
report "without locks, kernels are still kept" "$(once "$faulty" FAULT=no_locks) $(once)" "no_locks1 0"
start_afresh
report "a full disk leaves nothing behind" "$(once "$faulty" FAULT=full) $(files "$cache")" "full1 0"

unset FERROCEED_CACHE_DIR
start_afresh
report "a read-only home" "$(once "$faulty" FAULT=read_only)" "read_only1"
report "a home that cannot exist" "$(once HOME=/dev/null/home)" "1"
report "FERROCEED_CACHE_DIR=off" "$(once FERROCEED_CACHE_DIR=off) $(files "$HOME") $(files off)" "1 0 0"
report "the default folder" "$(once) $(files "$HOME/.cache/ferroceed")" "1 1"
report "XDG_CACHE_HOME" "$(once XDG_CACHE_HOME="$scratch/xdg") $(files xdg/ferroceed)" "1 1"
odd='a folder; "quoted" *'
report "a relative path is just a path" "$(once FERROCEED_CACHE_DIR="$odd") $(files "$odd")" "1 1"
# shellcheck disable=SC2088 # The library is to expand it.
in_home='~/kept'
report "a leading ~ is the home" "$(once FERROCEED_CACHE_DIR="$in_home") $(files "$HOME/kept") $(files ./~)" "1 1 0"
for folder in '' "$in_home"; do
  report "a missing home is not made for '$folder'" \
    "$(once HOME="$scratch/absent" FERROCEED_CACHE_DIR="$folder")$(find . -name absent)" "1"
done

export FERROCEED_CACHE_DIR=off
report "CXX may have arguments" "$(once CXX="env  UNUSED=1 $CXX")" "1"
ln -s "$CXX" 'the compiler'
report "CXX may be a file with a space" "$(once CXX="$scratch/the compiler")" "1"
report "a host may ignore SIGCHLD" "$(once env --ignore-signal=CHLD)" "1"
broken=$({ LD_PRELOAD=$library CXX="$CXX --no-such-option" env --ignore-signal=CHLD "$served" /cpu/self/ferroceed; } 2>&1)
report_match "and still learns why a compiler failed" "$broken" "*failed: *no-such-option*"
