#!/bin/sh
# Usage: hosts.sh LIBRARY FOLDER
# Which backends a program gets from odd builds of libCEED 0.12, and what it is told.
# FOLDER holds who_answers.c, linked with each, and two modules with a libCEED each.
set -u
. tests-c/support/report.sh

library=$1 folder=$2
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

# Usage: check NAME ANSWERS LINES MESSAGE [VARIABLE=VALUE...] PROGRAM ARGUMENT...
check() {
  name=$1 answers=$2 lines=$3 message=$4
  shift 4
  output=$(env "$@" 2>"$scratch/errors")
  report_match "$name" "$output$? $(wc -l <"$scratch/errors") $(cat "$scratch/errors")" \
    "$answers 0 $lines $message"
}

preload=LD_PRELOAD=$library shared=/gpu/cuda/shared magma=/gpu/cuda/magma

check "linked after libCEED, the slots go to the first names" "ferroceed ferroceed stock" 3 \
  "*no room for /gpu/hip/shared, so*" "$folder/who-after.bin" $shared $magma/det /gpu/hip/shared
check "FERROCEED_DISABLE stops that" "stock" 0 "" FERROCEED_DISABLE=1 "$folder/who-after.bin" $shared
check "registering more than fits gives an error" "ok ok ok error ferroceed stock" 1 \
  "*no room for */magma/det" "$folder/who-crowded.bin" --register "$library" $shared $magma/det
check "FERROCEED_DISABLE stops that too" "ok ok ok ok stock" 0 "" \
  FERROCEED_DISABLE=1 "$folder/who-crowded.bin" --register "$library" $shared

check "-Bsymbolic-functions" "ferroceed ferroceed ferroceed" 0 "" \
  "$preload" "$folder/who-symbolic.bin" $shared $magma /gpu/hip/shared
check "-Bsymbolic-functions, with the table full" "ferroceed ferroceed ferroceed stock" 1 \
  "*no room for $magma/det, so*" \
  "$preload" "$folder/who-symbolic.bin" $shared $magma /gpu/hip/shared $magma/det
check "-Bsymbolic-functions leaves shared to a program that asks for gen" "stock" 0 "" \
  "$preload" FERROCEED_LOG=info "$folder/who-symbolic.bin" /gpu/cuda/gen

check "and says what taking shared costs gen" "ferroceed" "*" "*binds its own calls, so from now on /gpu/cuda/gen*" \
  "$preload" FERROCEED_LOG=info "$folder/who-symbolic.bin" $shared

check "release 1.0 has three slots" "ferroceed ferroceed stock" 3 "*no room for /gpu/hip/shared, so*" \
  LAYER_RELEASE=1 "$folder/who-release.bin" $shared $magma/det /gpu/hip/shared
if [ -e "$folder/who-chipstar.bin" ]; then
  check "a chipStar build keeps stock" "stock stock" 1 "ferroceed: warning: *not AMD's ROCm but*libCHIP.so*stay in place" \
    "$preload" "$folder/who-chipstar.bin" /gpu/hip/shared /gpu/hip/gen
else
  echo "SKIP: a chipStar build keeps stock: this libCEED has GPU backends of its own"
fi

check "a whole libCEED is taken over" "ferroceed" 0 "" \
  "$preload" "$folder/who-whole.bin" --stand-ins $shared
for hidden in CeedBasisGetTopology CeedRegisterImpl CeedRegisterAll CeedSetDelegate; do
  lacks="this libCEED lacks $hidden" program=$folder/who-without-$hidden.bin
  check "one that lacks $hidden is not" "stock stock" 1 "ferroceed: warning: $lacks, so its own*" \
    "$preload" "$program" /cpu/self $shared
  check "nor can one without $hidden be registered with" "error error error error stock" 4 "ferroceed: $lacks*" \
    "$program" --register "$library" $shared
done

open=$folder/open_each.bin
only_first="ferroceed: warning: only the libCEED in *first.so* is served, so *second.so* keeps its own backends"
set -- "$folder/module-at_load.so"
check "a module's constructor waits for a thread that uses its libCEED" "12,ferroceed 12,ferroceed" 0 "" \
  timeout 30 env "$preload" JOINED=1 "$open" "$1"
check "a libCEED that a constructor has used stays loaded" "12,ferroceed 12,ferroceed" 0 "" \
  "$preload" CLOSE=1 "$open" "$1" "$1"
check "one that is unloaded before it can be kept harms no new copy" "12,ferroceed 12,*" "[01]" "*" \
  timeout 30 env "$preload" JOINED=1 CLOSE=1 "$open" "$1" "$1"
set -- "$folder/module-first.so" "$folder/module-second.so"
check "of two modules' libCEEDs, the first is served" "12,ferroceed 12,stock 12,ferroceed" 1 "$only_first" \
  "$preload" "$open" "$@" "$1"
check "FERROCEED_DISABLE leaves both modules alone" "12,stock 12,stock" 0 "" \
  "$preload" FERROCEED_DISABLE=1 "$open" "$@"
set -- "$folder/libceed-first.so" "$folder/libceed-second.so"
check "of two opened libCEEDs, the first is served" "ferroceed stock" 1 "$only_first" "$preload" "$open" "$@"
check "FERROCEED_DISABLE leaves both libCEEDs alone" "stock stock" 0 "" "$preload" FERROCEED_DISABLE=1 "$open" "$@"
