#!/bin/sh
# Usage: run-bench.sh BENCH LIBRARY RESOURCE OUTPUT_FOLDER [BENCH OPTION...]
# Times ferroceed on RESOURCE and, on a GPU, the stock backends. Then it prints tables and draws plots.
#   OURS     the names that ferroceed runs under (default "shared gen magma"; there is magma/det too)
#   UNFUSED  those that it also runs under with FERROCEED_OPERATORS=off (default "shared")
#   STOCK    the stock backends (default "shared magma gen"); empty for ferroceed alone
#            In these three, "gen:tensor,small" limits a run to those families of operators.
#   KEEP     1 to keep the folder's earlier results, for the runs that are not made again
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
  /gpu/*)
    vendor=$(echo "$resource" | cut -d/ -f1-3)
    ours=${OURS-shared gen magma} unfused=${UNFUSED-shared} stock=${STOCK-shared magma gen}
    ;;
  *)
    # The emulator shows that the answers are right. Its times mean nothing.
    vendor='' ours=shared unfused='' stock=''
    set -- --max-elements 7 --traffic 1e7 "$@"
    ;;
esac

set -f
for entry in $ours $unfused $stock; do
  case ${entry%%:*} in
    shared | magma | magma/det | gen) ;;
    *) echo "'$entry' is not shared, magma, magma/det or gen" >&2 && exit 2 ;;
  esac
done
case " $unfused" in *" gen"*) echo "UNFUSED=gen would be stock gen" >&2 && exit 2 ;; esac

# Usage: run ours|unfused|stock NAME[:FAMILIES] OPTION...
# A name also says whether sums are ordered or atomic, so operators are timed under each. Bases are
# the same under all of ours, and gen has none of its own.
run() {
  whose=$1 entry=$2 backend=${2%%:*}
  shift 2
  name=$(echo "$backend" | tr / -) target=$vendor/$backend
  case $whose/$backend in
    ours/shared) name=ferroceed target=$resource ;;
    ours/*) name=ferroceed-$name && set -- "$@" --operators ;;
    unfused/*) name=unfused-$name && set -- "$@" --operators ;;
    stock/gen | stock/magma/det) set -- "$@" --operators ;;
  esac
  [ "$entry" = "$backend" ] || set -- "$@" --families "${entry#*:}"

  start=$(date +%s) status=0
  case $whose in
    ours) LD_PRELOAD=$library "$bench" "$@" "$target" ;;
    unfused) LD_PRELOAD=$library FERROCEED_OPERATORS=off "$bench" "$@" "$target" ;;
    stock) env -u LD_PRELOAD "$bench" "$@" "$target" ;;
  esac >"$output/$name.csv" || status=$?

  if [ $status -eq 0 ]; then
    echo "Timed $name in $(($(date +%s) - start)) s: $output/$name.csv"
  elif [ "$name" = ferroceed ]; then
    exit 1
  elif [ $status -eq 77 ]; then
    rm "$output/$name.csv"
  else
    echo "The $name run stopped with status $status" >&2
    [ "$whose" = stock ] || verdict=1
  fi
}

mkdir -p "$output"
[ "${KEEP-0}" = 1 ] || for name in shared magma magma-det gen; do
  rm -f "$output/ferroceed.csv" "$output/$name.csv" "$output/ferroceed-$name.csv" "$output/unfused-$name.csv"
done
for name in degree dense points sizes operators; do rm -f "$output/$name.svg"; done
rm -f "$output/operators.png"

verdict=0
for each in $ours; do run ours "$each" "$@"; done
for each in $unfused; do run unfused "$each" "$@"; done
for each in $stock; do run stock "$each" "$@"; done

if ! command -v "$python" >/dev/null; then
  echo "The tables and the verdict need Python 3, and there is no $python"
  exit 77
fi
"$python" -B "$tools/report.py" "$output" || verdict=$?
[ "${PLOTS-1}" = 0 ] || "$python" -B "$tools/plot.py" "$output"
exit $verdict
