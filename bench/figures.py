"""One function for each plot. It returns None if no row belongs in it."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from math import nan
from pathlib import Path

import matplotlib
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, PercentFormatter

from results import (
    BASIS_RUNS,
    DENSE_KINDS,
    OURS,
    OURS_AS_GEN,
    OURS_AS_MAGMA,
    PLAIN_MODES,
    STOCK_RUNS,
    Row,
    group_by,
    known,
    mean,
    runs_of,
    size_series,
)

# Okabe and Ito's colours, which colour-blind readers can tell apart.
COLOURS = {OURS: "#d55e00", OURS_AS_MAGMA: "#e69f00", "shared": "#0072b2", "magma": "#009e73", "gen": "#777777"}
MARKERS = {OURS: "o", "shared": "s", "magma": "^"}
LABELS = {OURS: "ferroceed"}
FAMILY_TITLES = {"tensor": "Hexahedra", "dense": "Tetrahedra", "points": "At points"}
KIND_LABELS = {
    "poisson": "Poisson",
    "collocated-poisson": "collocated",
    "tet-poisson": "Poisson",
    "tet-elastic": "elastic",
    "maxwell": "Maxwell",
    "mpm": "elastic",
}
SPACE_NAMES = ("H1", "H(curl)", "H(div)")

matplotlib.rcParams.update(
    {
        "font.size": 9,
        "axes.titlesize": 10,
        "axes.spines.top": False,
        "axes.spines.right": False,
        "axes.edgecolor": "#888888",
        "axes.axisbelow": True,
        "grid.color": "#e6e6e6",
        "legend.frameon": False,
        "lines.markersize": 4,
        "svg.hashsalt": "ferroceed",
    }
)


def save(figure: Figure, path: Path) -> None:
    """With no date in an SVG, the same results give the same file."""
    figure.savefig(path, dpi=160, metadata={"Date": None} if path.suffix == ".svg" else None)


def label(run: str) -> str:
    return LABELS.get(run, f"stock {run}")


def panels(count: int, columns: int, width: float, height: float) -> tuple[Figure, list[Axes]]:
    columns = min(columns, count)
    lines = -(-count // columns)
    figure = Figure(figsize=(max(width * columns, 6.5), height * lines + 0.3), layout="constrained")
    return figure, [figure.add_subplot(lines, columns, i + 1) for i in range(count)]


def add_legend(figure: Figure, all_axes: Sequence[Axes]) -> None:
    entries = {name: handle for axes in all_axes for handle, name in zip(*axes.get_legend_handles_labels())}
    figure.legend(list(entries.values()), list(entries), loc="outside upper center", ncols=len(entries))


def draw_roofline(axes: Axes) -> None:
    axes.axhline(100, color="#555555", linewidth=0.8, linestyle=(0, (4, 3)), zorder=1)
    axes.set_ylim(0, max(110, axes.get_ylim()[1]))
    axes.yaxis.set_major_formatter(PercentFormatter(decimals=0))
    axes.grid(axis="y")


def timed(rows: Sequence[Row], *kinds: str) -> list[Row]:
    """Rows of the standard size in the four plain modes."""
    return [row for row in rows if row.kind in kinds and row.mode in PLAIN_MODES and not row.size and row.share(OURS)]


def draw_bars(axes: Axes, names: Sequence[str], series: Sequence[tuple[str, str, list[float | None]]]) -> None:
    """Each series has a label, a colour and a share for every name."""
    series = [one for one in series if known(one[2])]
    width = 0.8 / len(series)
    for i, (name, colour, shares) in enumerate(series):
        places = [x - 0.4 + (i + 0.5) * width for x in range(len(names))]
        axes.bar(places, [share or nan for share in shares], width, color=colour, label=name)
    axes.set_xticks(range(len(names)), names, rotation=45, ha="right", rotation_mode="anchor")
    axes.set_xlim(-0.6, len(names) - 0.4)
    axes.set_ylabel("Share of the roofline")
    draw_roofline(axes)


def by_degree(rows: Sequence[Row]) -> Figure | None:
    """Hexahedra with Q = P + 1. A point is the geometric mean of an apply and its transpose."""
    hexes = [row for row in timed(rows, "tensor") if row.dim == 3 and row.q == row.p + 1]
    if not hexes:
        return None
    fewest = min(row.num_comp for row in hexes)
    hexes = [row for row in hexes if row.num_comp == fewest]
    degrees = sorted({row.p - 1 for row in hexes})

    figure, both = panels(2, 2, 3.9, 2.7)
    for axes, mode, title in zip(both, ("interp", "deriv"), ("Interpolation", "Gradient")):
        for run in BASIS_RUNS:
            shares = [mean(r.share(run) for r in hexes if r.p == d + 1 and r.mode.startswith(mode)) for d in degrees]
            if known(shares):
                values, width = [share or nan for share in shares], 2 if run == OURS else 1.3
                axes.plot(degrees, values, marker=MARKERS[run], color=COLOURS[run], linewidth=width, label=label(run))
        axes.set(title=title, xlabel="Polynomial degree, on hexahedra")
        axes.xaxis.set_major_locator(MaxNLocator(integer=True, steps=[1, 2, 5], min_n_ticks=1))
        draw_roofline(axes)
    both[0].set_ylabel("Share of the roofline")
    top = max(axes.get_ylim()[1] for axes in both)
    for axes in both:
        axes.set_ylim(0, top)
    add_legend(figure, both)
    return figure


def dense(rows: Sequence[Row]) -> Figure | None:
    """A bar is the geometric mean of a basis's modes."""
    ordered = sorted(timed(rows, *DENSE_KINDS), key=lambda row: row.p * row.q)
    kinds = {name: [row for row in ordered if row.kind == kind] for kind, name in zip(DENSE_KINDS, SPACE_NAMES)}
    kinds = {name: held for name, held in kinds.items() if held}
    if not kinds:
        return None
    figure, all_axes = panels(len(kinds), 1, 9, 2.6)
    for axes, (title, held) in zip(all_axes, kinds.items()):
        bases = group_by(held, lambda row: f"{row.p} x {row.q}" + " (2D)" * (row.dim == 2))
        shares = {run: [mean(row.share(run) for row in modes) for modes in bases.values()] for run in BASIS_RUNS}
        draw_bars(axes, list(bases), [(label(run), COLOURS[run], shares[run]) for run in BASIS_RUNS])
        axes.set_title(f"{title}, by nodes x points")
    add_legend(figure, all_axes)
    return figure


def points(rows: Sequence[Row]) -> Figure | None:
    """A bar is the geometric mean of interp and grad."""
    directions = group_by(timed(rows, "points"), lambda row: "Transposed" if row.mode.endswith("_t") else "Forward")
    if not directions:
        return None
    bars = [
        ("ferroceed, the kernel alone", COLOURS[OURS_AS_MAGMA], OURS, "kernel_us"),
        ("ferroceed, end to end", COLOURS[OURS], OURS, "time_us"),
        ("stock shared, end to end", COLOURS["shared"], "shared", "time_us"),
    ]
    figure, all_axes = panels(len(directions), 2, 4.8, 3.8)
    for axes, (title, held) in zip(all_axes, directions.items()):
        bases = group_by(held, lambda row: f"{row.dim}D, P={row.p}, {row.points} points, {row.num_comp} comp.")
        series = [
            (name, colour, [mean(row.share(run, column) for row in modes) for modes in bases.values()])
            for name, colour, run, column in bars
        ]
        draw_bars(axes, list(bases), series)
        axes.set_title(title)
    add_legend(figure, all_axes)
    return figure


def sizes(rows: Sequence[Row]) -> Figure | None:
    series = size_series(rows)
    if not series:
        return None
    figure, all_axes = panels(len(series), 4, 2.9, 2.6)
    for axes, (name, held) in zip(all_axes, series.items()):
        traffic = [row.figure(OURS, "bytes") or nan for row in held]
        for run in BASIS_RUNS:
            times = [row.figure(run, "time_us") for row in held]
            if known(times):
                values = [time or nan for time in times]
                axes.loglog(traffic, values, marker=MARKERS[run], color=COLOURS[run], label=label(run))
        roofline = [row.figure(OURS, "roofline_us") or nan for row in held]
        axes.loglog(traffic, roofline, color="#555555", linewidth=0.8, linestyle="--", label="roofline")
        axes.set(title=name, xlabel="Bytes an apply", ylabel="Microseconds")
        axes.grid()
    add_legend(figure, all_axes)
    return figure


def operator_label(row: Row) -> str:
    shape = f"{row.p}, {row.points} points" if row.points else f"{row.p}, {row.q}"
    components = f" x{row.num_comp}" * (row.num_comp > 1 and row.kind in ("mass", "poisson"))
    return f"{KIND_LABELS.get(row.kind, row.kind)}{components} {shape}" + ", shuffled" * (row.numbering == "shuffled")


def operator_series(rows: Sequence[Row], atomic_run: str) -> list[tuple[str, str, list[float | None]]]:
    others = runs_of(rows, [run for run in STOCK_RUNS if run != "gen"])
    other_name = label(others[0]) if len(others) == 1 else "the better of stock shared and magma"
    unfused_stock = [max(known(map(row.share, others)), default=None) for row in rows]
    atomic_name = atomic_run.partition("-")[2]
    return [
        (f"ferroceed as {atomic_name}", COLOURS[OURS], [row.share(atomic_run) for row in rows]),
        ("ferroceed as shared (repeatable)", COLOURS[OURS_AS_MAGMA], [row.share(OURS) for row in rows]),
        (label("gen"), COLOURS["gen"], [row.share("gen") for row in rows]),
        (other_name, COLOURS["shared"], unfused_stock),
    ]


def operators(rows: Sequence[Row]) -> Figure | None:
    """The first family has the top line, and the others share the next. A wrong answer has no bar."""
    atomic_run = [*runs_of(rows, (OURS_AS_GEN, OURS_AS_MAGMA)), OURS_AS_GEN][0]
    by_family = group_by((row for row in rows if row.share(OURS) or row.share(atomic_run)), lambda row: row.family)
    families = [family for family in FAMILY_TITLES if family in by_family]
    if not families:
        return None
    top, *lower = families
    figure = Figure(figsize=(9, 6.1 if lower else 3.2), layout="constrained")
    widths = [len(by_family[family]) for family in lower] or [1]
    grid = figure.add_gridspec(2 if lower else 1, len(widths), width_ratios=widths)
    all_axes = {top: figure.add_subplot(grid[0, :])}
    all_axes |= {family: figure.add_subplot(grid[1, i]) for i, family in enumerate(lower)}
    for family, axes in all_axes.items():
        held = by_family[family]
        draw_bars(axes, list(map(operator_label, held)), operator_series(held, atomic_run))
        axes.set_title(FAMILY_TITLES[family] + ", by P and Q" * (family != "points"))
    add_legend(figure, list(all_axes.values()))
    return figure


FIGURES: dict[str, Callable[[Sequence[Row]], Figure | None]] = {
    "degree": by_degree,
    "dense": dense,
    "points": points,
    "sizes": sizes,
    "operators": operators,
}
