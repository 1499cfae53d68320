#!/bin/sh
# Usage: run-bench.sh BENCH LIBRARY RESOURCE OUTPUT_FOLDER [BENCH OPTION...]
# Times ferroceed on RESOURCE and, on a GPU, the stock backends in STOCK (default "shared magma").
# WARM_UP is the number of processes that first fill NVRTC's disk cache; 0 leaves that out.
set -eu

bench=$1 library=$2 resource=$3 output=$4
shift 4
case " $* " in *" --help "*) exec "$bench" --help ;; esac

case $resource in
  /gpu/*)
    stock=${STOCK-shared magma}
    shards=${WARM_UP:-$(nproc)}
    ;;
  *)
    # The emulator shows that the answers are right. Its times mean nothing.
    stock='' shards=0
    set -- --elements 5 --traffic 1e7 "$@"
    ;;
esac

run() {
  backend=$1
  shift
  if [ "$backend" = ferroceed ]; then
    LD_PRELOAD=$library "$bench" "$@" "$resource"
  else
    env -u LD_PRELOAD "$bench" "$@" "$(echo "$resource" | cut -d/ -f1-3)/$backend"
  fi
}

warm_up() {
  for name in ferroceed $stock; do
    run "$name" "$@" --check-only --elements 3 || true
  done
}

mkdir -p "$output"
rm -f "$output/ferroceed.csv" "$output/shared.csv" "$output/magma.csv"

if [ "$shards" -gt 0 ]; then
  echo "Compiling kernels in $shards processes"
  for shard in $(seq 0 $((shards - 1))); do
    warm_up "$@" --shard "$shard/$shards" >/dev/null 2>&1 &
  done
  wait
fi

timed=''
for name in ferroceed $stock; do
  echo "Timing $name"
  status=0
  run "$name" "$@" >"$output/$name.csv" || status=$?
  if [ $status -eq 0 ]; then
    timed="$timed $name"
  elif [ "$name" = ferroceed ]; then
    exit 1
  elif [ $status -eq 77 ]; then
    rm "$output/$name.csv"
  else
    echo "Stock $name stopped with status $status, and is left out of the table" >&2
  fi
done

set --
for name in $timed; do set -- "$@" "$output/$name.csv"; done
echo "Results: $*"
awk -f "$(dirname "$0")/../bench/report.awk" "$@"
