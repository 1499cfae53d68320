# Joins the files of run.sh into a table. It fails if a run is missing or was not what its name says.
{
  run = FILENAME
  sub(/.*\//, "", run)
  # Of repeated runs: the slowest start, and the fastest later apply.
  if ($2 > seconds[run, $1]) seconds[run, $1] = $2
  compiles[run, $1] += $3
  if (!later[run, $1] || $4 < later[run, $1]) later[run, $1] = $4
  if (!stock_later[run, $1] || $5 < stock_later[run, $1]) stock_later[run, $1] = $5
  has_stock = has_stock || run ~ /^stock/
}

function fail(message) {
  print message > "/dev/stderr"
  exit 1
}

END {
  print "| dim,P,Q | cold, s | stock cold, s | ratio | from disk, ms a kernel | later apply, us | stock, us | ratio |"
  print "|---|---|---|---|---|---|---|---|"
  count = split(shapes, list, " ")
  for (i = 1; i <= count; i++) {
    shape = list[i]
    kernels = compiles["ferroceed.cold", shape]
    if (!kernels) fail(shape ": ferroceed's cold run failed, or compiled nothing")
    if (compiles["ferroceed.warm", shape]) fail(shape ": the warm run missed the disk cache")
    cold = seconds["ferroceed.cold", shape]
    from_disk = 1e3 * seconds["ferroceed.warm", shape] / kernels
    apply = 1e6 * later["ferroceed.warm", shape]
    if (from_disk > slowest) slowest = from_disk
    if (!has_stock) {
      printf "| %s | %.2f | | | %.2f | %.2f | | |\n", shape, cold, from_disk, apply
      continue
    }
    stock_cold = seconds["stock.cold", shape]
    if (!stock_cold) fail(shape ": stock's cold run failed")
    stock_apply = 1e6 * stock_later["ferroceed.warm", shape]
    cold_logs += log(cold / stock_cold)
    apply_logs += log(apply / stock_apply)
    printf "| %s | %.2f | %.2f | %.2f | %.2f | %.2f | %.2f | %.2f |\n", shape, cold, stock_cold,
      cold / stock_cold, from_disk, apply, stock_apply, apply / stock_apply
  }
  printf "\nSlowest kernel from disk: %.2f ms (goal: at most 10)\n", slowest
  if (has_stock) {
    printf "Cold start over stock's, geometric mean: %.2f (goal: under 1)\n", exp(cold_logs / count)
    printf "Host time of a later apply over stock's, geometric mean: %.2f (goal: at most 1)\n", exp(apply_logs / count)
  }
}
