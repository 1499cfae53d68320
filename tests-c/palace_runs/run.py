"""Runs Palace on stock libCEED and on the emulator, and compares every table that it writes."""

import argparse
import csv
import json
import math
import os
import re
import subprocess
import sys
from itertools import zip_longest
from pathlib import Path

from mesh import SHAPES, mesh_text
from problems import PROBLEMS, configuration

STOCK, EMULATOR = "/cpu/self/ref/serial", "/cpu/self/ferroceed"
# Of a column's largest value. The solvers stop at residuals of 1e-11 or less, perhaps an iteration apart.
TOLERANCE = 1e-9


def run_palace(options, name, resource, **settings):
    """Gives its folder of results, and what it wrote to standard error."""
    output, path = options.folder / name, options.folder / f"{name}.json"
    mesh = options.folder / "cube.mesh"
    path.write_text(json.dumps(configuration(options.problem, mesh, output, resource, options.direct)))
    command = [options.palace, "--np", str(options.ranks), "--nt", str(options.threads), path]
    # Threads that spin while they wait would crawl on a machine that other jobs keep busy.
    environment = {**os.environ, "OMP_WAIT_POLICY": "passive", **settings}
    done = subprocess.run(command, env=environment, capture_output=True, text=True, input="")
    (options.folder / f"{name}.log").write_text(done.stdout + done.stderr)
    started = rf"{options.ranks} MPI process(es)?, {options.threads} OpenMP thread.*backend: {resource.split(':')[0]}\n"
    if done.returncode or not re.search(started, done.stdout, re.DOTALL) or "did NOT converge" in done.stdout:
        sys.exit(f"FAIL: Palace did not solve the problem as asked, on {resource}: see {options.folder / name}.log")
    return output, done.stderr


def read_columns(path):
    names, *rows = csv.reader(path.read_text().splitlines(), skipinitialspace=True)
    return {name: [float(row[index]) for row in rows] for index, name in enumerate(names)}


def differences(stock, ours):
    expected, found = read_columns(stock), read_columns(ours)
    # An eigenpair's errors are what rounding left, and no answer.
    for name in (name for name in expected if not name.startswith("Error (")):
        bound = TOLERANCE * max(map(abs, expected[name]))
        pairs = zip_longest(expected[name], found.get(name, []), fillvalue=math.nan)
        if not all(abs(a - b) <= bound for a, b in pairs):
            yield f"{name} is {found.get(name)}, and stock's is {expected[name]}"


def faults_in(log, ranks, shape):
    yield from (line for line in log.splitlines() if "not fused" in line or "warning" in line)
    launched = re.findall(r"^ferroceed:(?: \[rank \d+\])? +[1-9]\d* .* ferroceed_(\w+)$", log, re.MULTILINE)
    # Each rank finds the geometry, applies a matrix, and estimates the error.
    for qfunction in ("f_build_geom_factor_33", "f_apply_hcurl_33", "f_apply_hcurlhdiv_error|f_apply_hdivhcurl_error"):
        if sum(bool(re.match(rf"Operator\w+_({qfunction})", kernel)) for kernel in launched) < ranks:
            yield f"some rank launched no fused {qfunction}"
    if shape == "hex" and not any(kernel.endswith("_factored") for kernel in launched):
        yield "the factors of Palace's hexahedra were not found"


def report(name, faults):
    found = "; ".join(faults)
    print(f"FAIL: {name}: {found}" if found else f"PASS: {name}")
    return not found


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("palace")
    parser.add_argument("library")
    parser.add_argument("folder", type=Path)
    parser.add_argument("problem", choices=PROBLEMS)
    parser.add_argument("shape", choices=[*SHAPES, "mixed"])
    parser.add_argument("--ranks", type=int, default=1)
    parser.add_argument("--threads", type=int, default=1)
    parser.add_argument("--resource", default=EMULATOR)
    parser.add_argument("--direct", action="store_true", help="precondition with a factorisation, not multigrid")
    options = parser.parse_args()

    options.folder.mkdir(parents=True)
    (options.folder / "cube.mesh").write_text(mesh_text(options.shape))
    stock, _ = run_palace(options, "stock", STOCK)
    ours, log = run_palace(options, "ferroceed", options.resource, LD_PRELOAD=options.library, FERROCEED_LOG="info")

    tables = sorted({PROBLEMS[options.problem][-1], *(table.name for table in stock.glob("*.csv"))})
    name = options.folder.name
    passed = [report(f"{name} gives stock's {table}", differences(stock / table, ours / table)) for table in tables]
    passed.append(report(f"{name} runs every operator fused", faults_in(log, options.ranks, options.shape)))
    return not all(passed)


sys.exit(main())
