#!/bin/sh
# Usage: run.sh PROGRAM LIBRARY RESOURCE OUTPUT_FOLDER [DIM,P,Q...]
# Start-up with cold caches and then with warm ones, against stock on a GPU.
set -eu

program=$1 library=$2 resource=$3 output=$4
shift 4
[ $# -gt 0 ] || set -- 1,3,4 2,2,3 2,4,5 2,8,9 3,2,3 3,3,4 3,5,6 3,8,9
# gen's bases are stock shared's, even with ferroceed loaded.
case $resource in
  /gpu/*) backends='ferroceed stock' beside=${resource%/*}/gen ;;
  *) backends=ferroceed beside= ;;
esac

caches=$(mktemp -d)
trap 'rm -rf "$caches"' EXIT
mkdir -p "$output"
rm -f "$output"/*.cold "$output"/*.warm

# NVRTC and the driver have a cache of their own, which starts empty too.
run() {
  preload=$1 vendor_cache=$caches/$2
  shift 2
  LD_PRELOAD=$preload FERROCEED_CACHE_DIR=$caches/kernels CUDA_CACHE_PATH=$vendor_cache "$program" "$@"
}

# A process for each shape, with four cores each.
at_once=$((($(nproc) + 3) / 4)) running=0
for name in $backends; do
  [ "$name" = ferroceed ] && preload=$library || preload=
  for shape in "$@"; do
    run "$preload" "$name" "$resource" "$shape" >>"$output/$name.cold" &
    running=$((running + 1))
    [ $((running % at_once)) -ne 0 ] || wait
  done
done
wait

for _ in 1 2 3; do
  run "$library" stock ${beside:+--beside "$beside"} "$resource" "$@" >>"$output/ferroceed.warm"
done
awk -v shapes="$*" -f "$(dirname "$0")/report.awk" "$output"/*.cold "$output"/*.warm
