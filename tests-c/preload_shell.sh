#!/bin/sh
# Usage: preload_shell.sh LIBRARY
# Job scripts export LD_PRELOAD to shells and launchers that have no libCEED.
set -u
. tests-c/support/report.sh

library=$(realpath "$1")

output=$(LD_PRELOAD=$library sh -c 'echo one | cat; exit 3' 2>&1)
report "a preloaded shell keeps its output and status" "$output $?" "one 3"

maps=$(LD_PRELOAD=$library cat /proc/self/maps)
case $maps in
  *libcuda* | *libnvrtc* | *libamdhip* | */libceed*) loaded="more libraries" ;;
  *"$library"*) loaded="the library alone" ;;
  *) loaded=nothing ;;
esac
report "preloading loads no GPU library" "$loaded" "the library alone"
