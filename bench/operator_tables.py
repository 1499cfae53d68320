"""The tables of whole operators."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from results import (
    FUSING_RUNS,
    OUR_RUNS,
    STOCK_RUNS,
    UNFUSED_RUNS,
    Row,
    group_by,
    known,
    mean,
    ratio,
    runs_of,
)
from tables import count_slower, print_table, show, show_share, spread

RIVALS = {"gen": ("gen",), "best stock": STOCK_RUNS, "magma": ("magma",), "unfused": UNFUSED_RUNS}
STEP_PARTS = ("create", "apply", "destroy")


@dataclass(frozen=True)
class Target:
    """What the project aims for: a mean share, and a mean and a least speed over a rival."""

    share: int
    rival: str
    mean: float
    least: float

    def __str__(self) -> str:
        return f"{self.share}%, and {self.mean}x ({self.least}) over {self.rival}"


# For the families of operators.csv: with atomic sums, and with ordered ones.
TARGETS = {
    "tensor": (Target(78, "gen", 1.95, 1.1), Target(70, "gen", 1.75, 1.0)),
    "dense": (Target(65, "best stock", 3.7, 2.0), Target(58, "best stock", 3.3, 1.5)),
    "points": (Target(40, "best stock", 4.0, 2.0), Target(33, "best stock", 3.3, 2.0)),
}


def memory_share(row: Row, run: str) -> float | None:
    """What the backend took beyond libCEED's restrictions, over the operator's bytes."""
    taken, size = row.figure(run, "memory_bytes"), row.figure(run, "bytes")
    return taken / size if taken is not None and size else None


def speedups(rows: Sequence[Row], run: str, rival: str) -> list[float | None]:
    return [row.speedup_over_best(RIVALS[rival], run) if run in OUR_RUNS else None for row in rows]


def slowest(rows: Sequence[Row], run: str) -> str:
    """Beside the best stock backend, or else beside the roofline."""
    for figures in (speedups(rows, run, "best stock"), [row.share(run) for row in rows]):
        if known(figures):
            return rows[figures.index(min(known(figures)))].name
    return "-"


def summary_line(rows: Sequence[Row], run: str) -> list[str]:
    right = [row for row in rows if row.status(run) == "ok"]
    memory = known(memory_share(row, run) for row in rows)
    return [
        run,
        f"{len(right)} of {sum(run in row.lines for row in rows)}",
        str(sum(bool(row.figure(run, "fused")) for row in right)) if run in FUSING_RUNS else "-",
        str(sum(row.text(run, "repeats") == "yes" for row in right)),
        spread((row.share(run) for row in rows), 1, "%"),
        *(spread(speedups(rows, run, rival), 2, "x") for rival in RIVALS),
        count_slower(speedups(rows, run, "best stock")),
        f"{sum(memory) / len(memory):.2f} ({max(memory):.2f})" if memory else "-",
        show(mean(row.figure(run, "first_ms") for row in rows), 0),
        slowest(rows, run),
    ]


def print_family(title: str, rows: Sequence[Row]) -> None:
    heads = ["run", "right", "fused", "repeat", "share", *(f"over {rival}" for rival in RIVALS)]
    heads += ["slower", "memory", "first ms", "slowest row"]
    print_table(f"Operators, {title}", heads, [summary_line(rows, run) for run in runs_of(rows)])
    if rows[0].set_name == "operators" and rows[0].family in TARGETS:
        atomic, ordered = TARGETS[rows[0].family]
        print(f"Targets: as gen or magma, {atomic}. As shared or magma/det, {ordered}.")


def print_each(title: str, rows: Sequence[Row], runs: Sequence[str], cell: Callable[[Row, str], str]) -> None:
    """A line for each row and a column for each run, unless there is nothing in them."""
    present = runs_of(rows, runs)
    lines = [[row.name, *(cell(row, run) for run in present)] for row in rows]
    if any(text.strip("- ") for line in lines for text in line[1:]):
        print_table(title, ["row", *present], lines)


def time_cell(row: Row, run: str) -> str:
    time = row.figure(run, "time_us")
    if time is None:
        return show_share(row, run)
    is_declined = run in FUSING_RUNS and not row.figure(run, "fused")
    return f"{'*' * is_declined}{time:.1f} {show(row.share(run), 0, '%'):>4}"


def speed_cell(row: Row, run: str) -> str:
    return " ".join(f"{show(row.speedup_over_best(rivals, run), 2):>5}" for rivals in RIVALS.values())


def setup_cell(row: Row, run: str) -> str:
    return f"{show(row.figure(run, 'first_ms'), 0)} {show(memory_share(row, run), 2):>5}"


def print_every_row(rows: Sequence[Row]) -> None:
    everyone = runs_of(rows)
    print_each("Every operator: microseconds and share; * was not fused", rows, everyone, time_cell)
    print_each(f"Every operator: speed over {', '.join(RIVALS)}", rows, FUSING_RUNS, speed_cell)
    print_each("Every operator: ms of the first apply, and memory over its bytes", rows, everyone, setup_cell)


def print_free_surfaces(rows: Sequence[Row]) -> None:
    def twin_key(row: Row) -> str:
        return f"{row.kind},{row.dim},{row.p},{row.q},{row.num_comp},{row.size},{row.numbering}"

    def per_point(row: Row, run: str) -> float | None:
        return ratio(row.figure(run, "time_us"), row.figure(run, "num_points"))

    def cell(row: Row, run: str) -> str:
        return show(ratio(per_point(row, run), per_point(even[twin_key(row)], run)), 2, "x")

    even = {twin_key(row): row for row in rows if row.points == "8"}
    surfaces = [row for row in rows if row.points == "surface" and twin_key(row) in even]
    title = "Free surfaces: time a point, over that with 8 in every element (target: at most 1.5x)"
    print_each(title, surfaces, runs_of(surfaces), cell)


def print_steps(rows: Sequence[Row]) -> None:
    for row in rows:
        lines = []
        for run in runs_of([row]):
            parts = known(row.figure(run, f"step_{part}_ms") for part in STEP_PARTS)
            if parts:
                times = [*parts, sum(parts), row.figure(run, "step_restrictions_ms")]
                lines.append([run, *(show(time, 2) for time in times)])
        print_table(f"A whole step of {row.name}, in ms", ["run", *STEP_PARTS, "in all", "stock's restrictions"], lines)


def print_growth(rows: Sequence[Row]) -> None:
    def worst(held: Sequence[Row], run: str, column: str) -> str:
        growths = (
            ratio(ratio(large.figure(run, column), small.figure(run, column)), large.num_elem / small.num_elem)
            for small, large in zip(held, held[1:])
        )
        return show(max(known(growths), default=None), 2)

    counted = sorted((row for row in rows if row.size.isdigit() and row.num_elem), key=lambda row: row.num_elem)
    series = group_by(counted, lambda row: row.name.replace(f",{row.mode},{row.size}", f",{row.mode},N"))
    runs = runs_of(counted)
    lines = [
        [name, *(f"{worst(held, run, 'time_us')} {worst(held, run, 'memory_bytes'):>5}" for run in runs)]
        for name, held in series.items()
        if held[0].num_elem < held[-1].num_elem
    ]
    print_table(
        "Growth of time, and of memory, over that of N: the worst from one size to the next", ["row", *runs], lines
    )


def print_operators(rows: Sequence[Row], brief: bool) -> None:
    if not rows:
        return
    print("\nOperators: geometric mean (and least) over the rows that both runs got right.", end=" ")
    print("Memory is over the operator's bytes: mean (and most).")
    for title, held in group_by(rows, lambda row: f"{row.family} rows of {row.set_name}").items():
        print_family(title, held)
    print_free_surfaces(rows)
    print_steps(rows)
    print_growth(rows)
    if not brief:
        print_every_row(rows)
