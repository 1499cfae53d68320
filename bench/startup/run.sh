#!/bin/sh
# Usage: run.sh PROGRAM LIBRARY RESOURCE OUTPUT_FOLDER [DIM,P,Q...]
# Start-up with cold caches and then with warm ones, against stock on a GPU.
set -eu

program=$1 library=$2 resource=$3 output=$4
shift 4
[ $# -gt 0 ] || set -- 1,3,4 2,2,3 2,4,5 2,8,9 3,2,3 3,3,4 3,5,6 3,8,9
case $resource in
  /gpu/*) backends='ferroceed stock' ;;
  *) backends=ferroceed ;;
esac

caches=$(mktemp -d)
trap 'rm -rf "$caches"' EXIT
mkdir -p "$output"
rm -f "$output"/*.cold "$output"/*.warm

# NVRTC and the driver have a cache of their own, which starts empty too.
run() {
  backend=$1
  shift
  preload=
  [ "$backend" = stock ] || preload=$library
  LD_PRELOAD=$preload FERROCEED_CACHE_DIR=$caches/kernels CUDA_CACHE_PATH=$caches/$backend \
    "$program" "$resource" "$@"
}

# A process for each shape, as many at once as there are cores.
running=0
for shape in "$@"; do
  for name in $backends; do
    run "$name" "$shape" >>"$output/$name.cold" &
    running=$((running + 1))
    [ $((running % $(nproc))) -ne 0 ] || wait
  done
done
wait

# Alone and in turns, since these times are short, and differ more between processes than backends.
for _ in 1 2 3 4 5; do
  for name in $backends; do run "$name" "$@" >>"$output/$name.warm"; done
done
awk -v shapes="$*" -f "$(dirname "$0")/report.awk" "$output"/*.cold "$output"/*.warm
