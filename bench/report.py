"""Prints the benchmark's tables. Fails unless ferroceed got right every row that the host allows."""

from __future__ import annotations

import argparse
import signal
import sys
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from operator_tables import print_operators
from results import (
    BASIS_RUNS,
    DENSE_KINDS,
    OUR_RUNS,
    OURS,
    PLAIN_MODES,
    RUNS,
    ResultsError,
    Row,
    known,
    load,
    mean,
    ratio,
    size_series,
)
from tables import SLOWER, count_slower, print_table, show, show_share, spread

# Smaller applies fit the cache in part, or wait for their launch.
LINEAR_FROM_BYTES = 2.5e8


@dataclass(frozen=True)
class Group:
    name: str
    holds: Callable[[Row], bool]
    mean_target: int | None = None
    is_part: bool = False  # of the last whole group above it


def plain(row: Row, *kinds: str) -> bool:
    return row.kind in kinds and row.mode in PLAIN_MODES


GROUPS = (
    Group("tensor", lambda row: plain(row, "tensor"), 92),
    Group("3D, P <= 10", lambda row: plain(row, "tensor") and row.dim == 3 and row.p <= 10, is_part=True),
    Group("3D, P > 10", lambda row: plain(row, "tensor") and row.dim == 3 and row.p > 10, is_part=True),
    Group("2D", lambda row: plain(row, "tensor") and row.dim == 2, is_part=True),
    Group("1D", lambda row: plain(row, "tensor") and row.dim == 1, is_part=True),
    Group("collocated", lambda row: plain(row, "collocated"), 90),
    Group("dense", lambda row: plain(row, *DENSE_KINDS), 80),
    Group("P, Q <= 54", lambda row: plain(row, *DENSE_KINDS) and max(row.p, row.q) <= 54, is_part=True),
    Group("larger", lambda row: plain(row, *DENSE_KINDS) and max(row.p, row.q) > 54, is_part=True),
    Group("points, kernel", lambda row: plain(row, "points"), 70),
    Group("ApplyAdd", lambda row: row.mode.endswith("_add")),
    Group("weight", lambda row: row.mode == "weight"),
)


def row_target(row: Row) -> int:
    """The least share that the project aims for."""
    if row.kind == "points":
        return 40
    if row.p <= 10:
        return 70
    if row.kind in DENSE_KINDS:
        return 60
    return 65 if row.dim == 3 and row.p <= 16 else 0


def judged_share(row: Row) -> float | None:
    """At points, libCEED's own pass over the counts is left out."""
    return row.share(OURS, "kernel_us" if row.kind == "points" else "time_us")


def is_under_target(row: Row) -> bool:
    share = judged_share(row)
    return share is not None and share < row_target(row)


def is_behind(row: Row) -> bool:
    """Shares are judged only at the standard size."""
    return (row.speedup_over_best() or 1) < SLOWER or (not row.size and is_under_target(row))


def print_rows(title: str, rows: Sequence[Row]) -> None:
    heads = ["row", "elements", "time us", OURS, "kernel", "shared", "magma", "speed-up"]
    lines = [
        [
            row.name,
            row.lines[OURS]["num_elem"],
            show(row.figure(OURS, "time_us")),
            show_share(row, OURS),
            show(row.share(OURS, "kernel_us"), 1, "%"),
            show_share(row, "shared"),
            show_share(row, "magma"),
            show(row.speedup_over_best(), 2, "x"),
        ]
        for row in rows
    ]
    print_table(title, heads, lines)


def group_line(group: Group, rows: Sequence[Row]) -> list[str]:
    timed = [row for row in rows if judged_share(row)]
    return [
        "  " * group.is_part + group.name,
        str(len(rows)),
        spread(map(judged_share, rows), 1, "%"),
        show(group.mean_target, 0, "%"),
        str(sum(map(is_under_target, rows))) if timed else "-",
        show(mean(row.share("shared") for row in rows), 1, "%"),
        show(mean(row.share("magma") for row in rows), 1, "%"),
        spread((row.speedup("shared") for row in rows), 2, "x"),
        spread((row.speedup("magma") for row in rows), 2, "x"),
        spread((row.speedup_over_best() for row in rows), 2, "x"),
        count_slower(row.speedup_over_best() for row in rows),
        min(timed, key=lambda row: judged_share(row) or 0).name if timed else "-",
    ]


def print_groups(set_name: str, rows: Sequence[Row]) -> None:
    heads = ["group", "rows", OURS, "target", "under", "shared", "magma"]
    heads += ["over shared", "over magma", "over best", "slower", "worst row"]
    members = [(group, [row for row in rows if group.holds(row)]) for group in GROUPS]
    lines = [group_line(group, held) for group, held in members if held]
    print_table(f"Summary of {set_name}: geometric mean (and least) over the rows that each got right", heads, lines)

    points = [row for row in rows if plain(row, "points")]
    if points:
        alone = spread((row.speedup("shared", column="alone_us") for row in points), 2, "x")
        print(f"Points end to end: {spread((row.share(OURS) for row in points), 1, '%')}.", end=" ")
        print(f"One apply on an idle GPU, over shared: {alone}.")


def size_line(name: str, rows: Sequence[Row]) -> list[str]:
    large = [row for row in rows if (row.figure(OURS, "bytes") or 0) >= LINEAR_FROM_BYTES]
    rates = known(ratio(row.figure(OURS, "time_us"), row.figure(OURS, "bytes")) for row in large)
    memory = [max(known(row.figure(run, "memory_bytes") for row in rows), default=None) for run in BASIS_RUNS]
    return [
        name,
        f"{rows[0].lines[OURS]['num_elem']} to {rows[-1].lines[OURS]['num_elem']}",
        show(rows[0].figure(OURS, "time_us")),
        show(rows[-1].share(OURS), 1, "%"),
        show(max(rates) / min(rates) if len(rates) > 1 else None, 2, "x"),
        spread((row.speedup_over_best() for row in rows), 2, "x"),
        count_slower(row.speedup_over_best() for row in rows),
        *(show(used and used / 2**20) for used in memory),
    ]


def print_sizes(rows: Sequence[Row]) -> None:
    heads = ["row", "elements", "first us", "last share", "us/byte varies", "over best", "slower"]
    heads += ["our MiB", "shared MiB", "magma MiB"]
    title = f"Sizes: time a byte is compared from {LINEAR_FROM_BYTES / 1e6:.0f} MB up; MiB is what the basis took"
    print_table(title, heads, [size_line(name, series) for name, series in size_series(rows).items()])


def print_runs(rows: Sequence[Row]) -> None:
    lines = []
    for run in RUNS:
        statuses = Counter(status for row in rows if (status := row.status(run)))
        if statuses:
            copy, gemm = (mean(row.figure(run, column) for row in rows) for column in ("copy_gb_s", "gemm_tflop_s"))
            counts = ", ".join(f"{count} {status}" for status, count in statuses.most_common())
            lines.append([run, show(copy, 0), show(gemm), counts])
    precision = next(iter(rows[0].lines.values()))["precision"]
    print_table(f"Runs, in {precision}", ["run", "copy GB/s", "GEMM TFLOP/s", "rows"], lines)


def report(rows: Sequence[Row], brief: bool) -> bool:
    """Returns whether ferroceed got every row right."""
    operators = [row for row in rows if row.is_operator]
    bases = [row for row in rows if not row.is_operator]
    if not brief:
        print_rows("Bases: shares of the roofline, and speed over the better stock backend", bases)
    print_rows("Rows under their target share, or slower than stock by over 3%", list(filter(is_behind, bases)))
    for set_name in dict.fromkeys(row.set_name for row in bases):
        print_groups(set_name, [row for row in bases if row.set_name == set_name and not row.size])
    print_sizes(bases)
    print_operators(operators, brief)
    print_runs(rows)

    failures = [
        f"{row.name} ({', '.join(faults)})"
        for row in rows
        if (
            faults := [
                f"{run}: {row.status(run)}" for run in OUR_RUNS if row.status(run) not in ("ok", "skipped", None)
            ]
        )
    ]
    if failures:
        print(f"\nferroceed did not get {len(failures)} of {len(rows)} rows right:", *failures, sep="\n  ")
    return not failures


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="where ferroceed.csv and the other runs are")
    parser.add_argument("--brief", action="store_true", help="leave out the tables of every row")
    arguments = parser.parse_args()
    # Ends quietly when a pager is closed.
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)
    try:
        return 0 if report(load(arguments.folder), arguments.brief) else 1
    except ResultsError as error:
        print(error, file=sys.stderr)
        return 2


if __name__ == "__main__":
    sys.exit(main())
