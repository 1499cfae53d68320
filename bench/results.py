"""Reads a folder of the benchmark's CSV files, one for each run, and joins them row by row."""

from __future__ import annotations

import csv
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path
from statistics import geometric_mean

OURS = "ferroceed"
OURS_AS_MAGMA = "ferroceed-magma"
RUNS = (OURS, OURS_AS_MAGMA, "shared", "magma", "gen")
PHASES = ("restrict", "basis", "qfunction", "basis_t", "restrict_t")
SHAPE_COLUMNS = ("kind", "dim", "P", "Q", "num_comp", "points_per_elem", "mode")
DENSE_KINDS = ("h1", "hcurl", "hdiv")
PLAIN_MODES = ("interp", "interp_t", "deriv", "deriv_t")


class ResultsError(Exception):
    """The folder does not hold the benchmark's results."""


def ratio(above: float | None, below: float | None) -> float | None:
    return above / below if above and below else None


def known(values: Iterable[float | None]) -> list[float]:
    return [value for value in values if value is not None]


def mean(values: Iterable[float | None]) -> float | None:
    """The geometric mean of those that are known."""
    present = known(values)
    return geometric_mean(present) if present else None


@dataclass
class Row:
    """One shape, mode and size, with its line from each run that reached it."""

    set_name: str
    kind: str
    dim: int
    p: int
    q: int
    num_comp: int
    points: str
    mode: str
    size: str
    lines: dict[str, dict[str, str]] = field(default_factory=dict)

    @property
    def name(self) -> str:
        shape = f"{self.kind},{self.dim},{self.p},{self.q},{self.num_comp},{self.points},{self.mode}"
        return f"{shape},{self.size}" if self.size else shape

    @property
    def is_operator(self) -> bool:
        return self.mode == "apply"

    def status(self, run: str) -> str | None:
        """A right answer from the wrong library is not "ok"."""
        line = self.lines.get(run)
        if line is None:
            return None
        if line["status"] == "ok" and (line["answered_by"] == OURS) != run.startswith(OURS):
            return f"by {line['answered_by']}"
        return line["status"]

    def figure(self, run: str, column: str) -> float | None:
        """Only right answers have figures."""
        text = self.lines[run][column] if self.status(run) == "ok" else ""
        return float(text) if text else None

    def share(self, run: str, column: str = "time_us") -> float | None:
        """In percent of the roofline that the same run measured."""
        share = ratio(self.figure(run, "roofline_us"), self.figure(run, column))
        return share and 100 * share

    def speedup(self, stock: str, ours: str = OURS, column: str = "time_us") -> float | None:
        if self.figure(stock, "num_elem") != self.figure(ours, "num_elem"):
            return None
        return ratio(self.figure(stock, column), self.figure(ours, column))

    def speedup_over_best(self) -> float | None:
        return min(known(self.speedup(stock) for stock in ("shared", "magma")), default=None)


def read_run(path: Path) -> list[dict[str, str]]:
    with path.open(newline="") as file:
        reader = csv.DictReader(file)
        if reader.fieldnames and not {*SHAPE_COLUMNS, "set", "size", "place"} <= {*reader.fieldnames}:
            raise ResultsError(f"{path} lacks the benchmark's columns")
        # A run that was killed may end in the middle of a line.
        return sorted((line for line in reader if line["place"]), key=lambda line: int(line["place"]))


def load(folder: Path) -> list[Row]:
    """The rows that ferroceed's run reached, in the order of their files."""
    rows: dict[tuple[str, ...], Row] = {}
    for run in RUNS:
        path = folder / f"{run}.csv"
        if run != OURS and not path.exists():
            continue
        try:
            for line in read_run(path):
                key = tuple(line[column] for column in ("set", *SHAPE_COLUMNS, "size"))
                if run == OURS:
                    set_name, kind, dim, p, q, num_comp, points, mode, size = key
                    rows[key] = Row(set_name, kind, int(dim), int(p), int(q), int(num_comp), points, mode, size)
                if key in rows:
                    rows[key].lines[run] = line
        except (OSError, ValueError, csv.Error) as error:
            raise ResultsError(f"cannot read {path}: {error}") from error
    if not rows:
        raise ResultsError(f"{folder / OURS}.csv has no rows")
    return list(rows.values())


def size_series(rows: Iterable[Row]) -> dict[str, list[Row]]:
    """The timed rows that have a size of their own, by shape and mode, from small to large."""
    series: dict[str, list[Row]] = {}
    sized = (row for row in rows if row.size and not row.is_operator and row.figure(OURS, "time_us"))
    for row in sized:
        series.setdefault(row.name.rpartition(",")[0], []).append(row)
    return {name: sorted(rows, key=lambda row: row.figure(OURS, "bytes") or 0) for name, rows in series.items()}
