"""Prints the table of startup/operators.sh. Fails if a run was wrong, or was not what its name says."""

from __future__ import annotations

import argparse
import sys
from collections.abc import Iterator
from pathlib import Path

from results import FUSING_RUNS, ResultsError, Row, load, mean, ratio, runs_of
from tables import print_table, show


def first_times(row: Row, run: str) -> list[float | None]:
    """Ours and stock gen's, and the ratio."""
    ours, stock = row.figure(run, "first_ms"), row.figure("gen", "first_ms")
    return [ours, stock, ratio(ours, stock)]


def faults(cold: Row, warm: Row, run: str) -> Iterator[str]:
    for cache, row in (("cold", cold), ("warm", warm)):
        if row.status(run) not in ("ok", "skipped"):
            yield f"{row.name}: the {cache} run is {row.status(run)}"
    if cold.figure(run, "fused") and not cold.figure(run, "compiles"):
        yield f"{cold.name}: the cold run compiled nothing"
    if warm.figure(run, "compiles"):
        yield f"{warm.name}: the warm run missed the disk cache"


def report(cold_rows: list[Row], warm_rows: list[Row]) -> list[str]:
    """Returns the faults."""
    run = runs_of(cold_rows, FUSING_RUNS)[0]
    pairs = list(zip(cold_rows, warm_rows))
    figures = [[*first_times(cold, run), *first_times(warm, run)] for cold, warm in pairs]
    labels = [[row.name, "yes" if row.figure(run, "fused") else "no"] for row in cold_rows]
    figures.append(list(map(mean, zip(*figures))))
    labels.append(["geometric mean", ""])

    heads = ["row", "fused", "cold", "stock gen", "ratio", "warm", "stock gen", "ratio"]
    lines = [[*label, *map(show, line, (0, 0, 2, 1, 1, 2))] for label, line in zip(labels, figures)]
    print_table("An operator's first apply, in ms (goal: a cold ratio of at most 1)", heads, lines)
    return [fault for cold, warm in pairs for fault in faults(cold, warm, run)]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="where the folders cold and warm are")
    folder = parser.parse_args().folder
    try:
        found = report(load(folder / "cold"), load(folder / "warm"))
    except ResultsError as error:
        found = [str(error)]
    for fault in found:
        print(fault, file=sys.stderr)
    return 1 if found else 0


if __name__ == "__main__":
    sys.exit(main())
