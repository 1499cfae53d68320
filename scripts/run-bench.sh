#!/bin/sh
# Usage: run-bench.sh BENCH LIBRARY RESOURCE OUTPUT_FOLDER [BENCH OPTION...]
# Times ferroceed on RESOURCE and, on a GPU, the stock backends. Then it prints tables and draws plots.
#   STOCK    the stock backends (default "shared magma gen"); empty for ferroceed alone
#   WARM_UP  how many processes compile side by side (default: one a core, up to 16)
#   PLOTS    0 to draw nothing
#   PYTHON   the interpreter for the tables and plots
set -eu

bench=$1 library=$2 resource=$3 output=$4
shift 4
case " $* " in *" --help "*) exec "$bench" --help ;; esac

tools=$(dirname "$0")/../bench
python=${PYTHON:-python3}
workers=${WARM_UP:-$(($(nproc) < 16 ? $(nproc) : 16))}
workers=$((workers < 1 ? 1 : workers > 64 ? 64 : workers))
set -- --workers "$workers" "$@"

case $resource in
  /gpu/*) runs="ferroceed ferroceed-magma ${STOCK-shared magma gen}" ;;
  *)
    # The emulator shows that the answers are right. Its times mean nothing.
    runs=ferroceed
    set -- --max-elements 7 --traffic 1e7 "$@"
    ;;
esac

# Usage: run NAME OPTION...
# A name also picks the restrictions: shared's are deterministic, and magma's use atomics. So
# ferroceed's operators are timed under both.
run() {
  backend=$1 vendor=$(echo "$resource" | cut -d/ -f1-3)
  shift
  case $backend in
    ferroceed) LD_PRELOAD=$library "$bench" "$@" "$resource" ;;
    ferroceed-magma) LD_PRELOAD=$library "$bench" "$@" --operators "$vendor/magma" ;;
    gen) env -u LD_PRELOAD "$bench" "$@" --operators "$vendor/gen" ;;
    *) env -u LD_PRELOAD "$bench" "$@" "$vendor/$backend" ;;
  esac
}

mkdir -p "$output"
for name in ferroceed ferroceed-magma shared magma gen $runs; do rm -f "$output/$name.csv"; done
for name in degree dense points sizes operators; do rm -f "$output/$name.svg"; done

verdict=0
for name in $runs; do
  start=$(date +%s) status=0
  run "$name" "$@" >"$output/$name.csv" || status=$?
  if [ $status -eq 0 ]; then
    echo "Timed $name in $(($(date +%s) - start)) s: $output/$name.csv"
  elif [ "$name" = ferroceed ]; then
    exit 1
  elif [ $status -eq 77 ]; then
    rm "$output/$name.csv"
  else
    echo "The $name run stopped with status $status" >&2
    [ "$name" != ferroceed-magma ] || verdict=1
  fi
done

if ! command -v "$python" >/dev/null; then
  echo "The tables and the verdict need Python 3, and there is no $python"
  exit 77
fi
"$python" -B "$tools/report.py" "$output" || verdict=$?
[ "${PLOTS-1}" = 0 ] || "$python" -B "$tools/plot.py" "$output"
exit $verdict
