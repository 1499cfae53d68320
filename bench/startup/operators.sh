#!/bin/sh
# Usage: operators.sh BENCH LIBRARY RESOURCE OUTPUT_FOLDER [BENCH OPTION...]
# An operator's first apply with cold caches and then with warm ones: on a GPU under gen, against stock.
#   PYTHON  the interpreter for the table
set -eu

bench=$1 library=$2 resource=$3 output=$4
shift 4
here=$(dirname "$0")
case " $* " in
  *" --row"* | *" --shapes"*) ;;
  *) set -- --shapes "$here/operators.csv" "$@" ;;
esac
case $resource in
  /gpu/*) resource=${resource%/*}/gen ours=ferroceed-gen stock=gen ;;
  *) ours=ferroceed stock='' && set -- --max-elements 7 "$@" ;;
esac

caches=$(mktemp -d)
trap 'rm -rf "$caches"' EXIT
mkdir -p "$output/cold" "$output/warm"
rm -f "$output"/cold/*.csv "$output"/warm/*.csv

# Usage: run cold|warm NAME OPTION...
# The driver and NVRTC share a cache of their own, and so does AMD's compiler. A row has three cores.
run() {
  cache=$1 name=$2
  shift 2
  [ "$cache" = cold ] && is_cold=1 || is_cold=0
  [ "$name" = "$ours" ] && preload=$library || preload=
  LD_PRELOAD=$preload FERROCEED_CACHE_DIR=$caches/kernels \
    CUDA_CACHE_DISABLE=$is_cold CUDA_CACHE_PATH=$caches/cuda \
    AMD_COMGR_CACHE=$((!is_cold)) AMD_COMGR_CACHE_DIR=$caches/comgr \
    "$bench" --workers $(($(nproc) < 24 ? ($(nproc) + 2) / 3 : 8)) --operators --check-only "$@" "$resource" \
    >"$output/$cache/$name.csv"
}

run cold $ours "$@"
if [ -n "$stock" ]; then
  run cold $stock "$@"
  # The first of these fills the vendor's cache.
  run warm $stock "$@"
  run warm $stock "$@"
fi
run warm $ours "$@"
"${PYTHON:-python3}" -B "$here/../first_apply.py" "$output"
