# Usage: awk -f report.awk ferroceed.csv [shared.csv] [magma.csv]
# Merges the benchmark's runs into one table. Each run's shares are of its own roofline; speed-ups
# compare times. Fails unless ferroceed answered every row of its run that
# the host allows, and rightly.

BEGIN { FS = "," }

FNR == 1 {
  run = FILENAME
  gsub(/^.*\/|\.csv$/, "", run)
  runs[++num_runs] = run
  for (i = 1; i <= NF; i++) column[$i] = i
  next
}

{
  key = $1 "," $2 "," $3 "," $4 "," $5 "," $6 "," $7
  status[run, key] = $column["status"]
  if ($column["status"] == "ok" && ($column["answered_by"] == "ferroceed") != (run == "ferroceed"))
    status[run, key] = "by " $column["answered_by"]
  if (status[run, key] == "ok") {
    micros[run, key] = $column["time_us"]
    alone[run, key] = $column["alone_us"]
    share[run, key] = ratio(100 * $column["roofline_us"], $column["time_us"])
    kernel_share[run, key] = ratio(100 * $column["roofline_us"], $column["kernel_us"])
    speeds[run] = sprintf("copy %.0f GB/s", $column["copy_gb_s"])
    if ($column["gemm_tflop_s"] != "")
      speeds[run] = speeds[run] sprintf(", GEMM %.1f TFLOP/s", $column["gemm_tflop_s"])
  }
  if (run == "ferroceed") {
    keys[++num_keys] = key
    elements[key] = $column["num_elem"]
    if ($1 == "tensor") group[key] = $3 <= 9 ? "tensor, P <= 9" : "tensor, P > 9"
    else if ($1 == "points") group[key] = "points"
    else group[key] = $3 <= 54 && $4 <= 54 ? "dense, P and Q <= 54" : "dense, larger"
  }
}

function ratio(a, b) { return a + 0 > 0 && b + 0 > 0 ? a / b : 0 }

function show(value, format) { return value + 0 > 0 ? sprintf(format, value) : "-" }

function show_share(run, key) {
  if ((run, key) in status && status[run, key] != "ok") return status[run, key]
  return show(share[run, key], "%.1f%%")
}

function tally(name, figure, value) {
  if (value + 0 <= 0) return
  log_sum[name, figure] += log(value)
  if (!count[name, figure]++ || value < least[name, figure]) least[name, figure] = value
}

function print_row(key, name,    ours, shared, magma, best) {
  ours = micros["ferroceed", key]
  shared = ratio(micros["shared", key], ours)
  magma = ratio(micros["magma", key], ours)
  best = shared && (!magma || shared < magma) ? shared : magma
  printf row_format, key, elements[key], show(ours, "%.1f"), show_share("ferroceed", key),
    show(kernel_share["ferroceed", key], "%.1f%%"), show_share("shared", key),
    show_share("magma", key), show(ours * best, "%.1f"), show(best, "%.2fx")

  tally(name, 1, share["ferroceed", key])
  tally(name, 2, kernel_share["ferroceed", key])
  tally(name, 3, share["shared", key])
  tally(name, 4, share["magma", key])
  tally(name, 5, magma)
  tally(name, 6, best)
  tally(name, 7, ratio(alone["shared", key], alone["ferroceed", key]))
}

function summary(name, figure,    format) {
  if (!count[name, figure]) return "-"
  format = figure <= 4 ? "%.1f%% (%.1f)" : "%.2fx (%.2f)"
  return sprintf(format, exp(log_sum[name, figure] / count[name, figure]), least[name, figure])
}

END {
  row_format = "%-32s %9s %9s %9s %7s %7s %7s %9s %8s\n"
  printf row_format, "kind,dim,P,Q,comp,points,mode", "elements", "time us", "ferroceed", "kernel",
    "shared", "magma", "stock us", "speed-up"
  for (k = 1; k <= num_keys; k++) {
    name = group[keys[k]]
    if (!group_size[name]++) groups[++num_groups] = name
    print_row(keys[k], name)
    failures += status["ferroceed", keys[k]] !~ /^(ok|skipped)$/
  }

  group_format = "%-21s %4s %14s %14s %14s %14s %14s %14s\n"
  print "\nGeometric mean (and minimum) over the rows that each got right"
  printf group_format, "", "rows", "ferroceed", "kernel alone", "shared", "magma", "over magma",
    "over best"
  for (g = 1; g <= num_groups; g++) {
    name = groups[g]
    printf group_format, name, group_size[name], summary(name, 1), summary(name, 2),
      summary(name, 3), summary(name, 4), summary(name, 5), summary(name, 6)
  }

  print ""
  if (count["points", 7]) print "Points, one apply on an idle GPU, over stock: " summary("points", 7)
  for (r = 1; r <= num_runs; r++) print "Roofline in the " runs[r] " run: " speeds[runs[r]]
  if (failures) print "ferroceed did not get " failures " of " num_keys " rows right"
  exit failures || !num_keys
}
