"""Figures as text, and text as tables."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from results import Row, known, mean

SLOWER = 1 / 1.03


def count_slower(speedups: Iterable[float | None]) -> str:
    present = known(speedups)
    return f"{sum(speedup < SLOWER for speedup in present)} of {len(present)}" if present else "-"


def show(value: float | None, decimals: int = 1, unit: str = "") -> str:
    return "-" if value is None else f"{value:.{decimals}f}{unit}"


def show_share(row: Row, run: str) -> str:
    status = row.status(run)
    return show(row.share(run), 1, "%") if status in ("ok", None) else str(status)


def spread(values: Iterable[float | None], decimals: int, unit: str) -> str:
    present = known(values)
    return f"{show(mean(present), decimals, unit)} ({show(min(present), decimals)})" if present else "-"


def print_table(title: str, heads: Sequence[str], lines: Sequence[Sequence[str]]) -> None:
    if not lines:
        return
    widths = [max(map(len, column)) for column in zip(heads, *lines)]
    print(f"\n{title}")
    for first, *rest in (heads, *lines):
        print("  ".join([first.ljust(widths[0]), *map(str.rjust, rest, widths[1:])]).rstrip())
