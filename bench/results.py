"""Reads a folder of the benchmark's CSV files, one for each run, and joins them row by row."""

from __future__ import annotations

import csv
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from statistics import geometric_mean

OURS = "ferroceed"  # under the name shared, and the only run of ours with bases alone
OURS_AS_GEN = "ferroceed-gen"
OURS_AS_MAGMA = "ferroceed-magma"
ATOMIC_RUNS = (OURS_AS_GEN, OURS_AS_MAGMA)
ORDERED_RUNS = (OURS, "ferroceed-magma-det")
FUSING_RUNS = (*ATOMIC_RUNS, *ORDERED_RUNS)
UNFUSED_RUNS = ("unfused-shared", "unfused-magma", "unfused-magma-det")
OUR_RUNS = (*FUSING_RUNS, *UNFUSED_RUNS)
STOCK_RUNS = ("gen", "shared", "magma", "magma-det")
RUNS = (*OUR_RUNS, *STOCK_RUNS)
BASIS_RUNS = (OURS, "shared", "magma")
SHAPE_COLUMNS = ("kind", "dim", "P", "Q", "num_comp", "points_per_elem", "mode")
DENSE_KINDS = ("h1", "hcurl", "hdiv")
OPERATOR_MODES = ("apply", "apply_t", "step")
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
    numbering: str
    family: str
    lines: dict[str, dict[str, str]] = field(default_factory=dict)

    @property
    def name(self) -> str:
        shape = f"{self.kind},{self.dim},{self.p},{self.q},{self.num_comp},{self.points},{self.mode}"
        return f"{shape},{self.size},{'' if self.numbering == 'rows' else self.numbering}".rstrip(",")

    @property
    def is_operator(self) -> bool:
        return self.mode in OPERATOR_MODES

    def status(self, run: str) -> str | None:
        """A right answer from the wrong library or path is not "ok". An operator that we decline under gen is gen's."""
        line = self.lines.get(run)
        if line is None:
            return None
        if line["status"] != "ok":
            return line["status"]
        if (line["answered_by"] == OURS) != (run in OUR_RUNS) and run != OURS_AS_GEN:
            return f"by {line['answered_by']}"
        if run in UNFUSED_RUNS and line.get("fused", "0") != "0":
            return "fused"
        return "unrepeatable" if run in ORDERED_RUNS and line.get("repeats") == "no" else "ok"

    def text(self, run: str, column: str) -> str:
        """Only right answers have figures."""
        return self.lines[run].get(column, "") if self.status(run) == "ok" else ""

    def figure(self, run: str, column: str) -> float | None:
        text = self.text(run, column)
        return float(text) if text else None

    @property
    def num_elem(self) -> int:
        return max(int(line["num_elem"]) for line in self.lines.values())

    def share(self, run: str, column: str = "time_us") -> float | None:
        """In percent of the roofline that the same run measured."""
        share = ratio(self.figure(run, "roofline_us"), self.figure(run, column))
        return share and 100 * share

    def speedup(self, stock: str, ours: str = OURS, column: str = "time_us") -> float | None:
        if self.figure(stock, "num_elem") != self.figure(ours, "num_elem"):
            return None
        return ratio(self.figure(stock, column), self.figure(ours, column))

    def speedup_over_best(self, rivals: Sequence[str] = STOCK_RUNS, ours: str = OURS) -> float | None:
        return min(known(self.speedup(rival, ours) for rival in rivals), default=None)


def read_run(path: Path) -> list[dict[str, str]]:
    with path.open(newline="") as file:
        reader = csv.DictReader(file)
        if reader.fieldnames and not {*SHAPE_COLUMNS, "set", "size", "place"} <= {*reader.fieldnames}:
            raise ResultsError(f"{path} lacks the benchmark's columns")
        # A run that was killed may end in the middle of a line.
        return sorted((line for line in reader if line["place"]), key=lambda line: int(line["place"]))


def load(folder: Path) -> list[Row]:
    """The rows that any run of ferroceed's reached, in the order of their files."""
    rows: dict[tuple[str, ...], Row] = {}
    for run in sorted(RUNS, key=lambda run: run != OURS):
        path = folder / f"{run}.csv"
        if not path.exists():
            continue
        try:
            for line in read_run(path):
                key = tuple(line.get(column, "") for column in ("set", *SHAPE_COLUMNS, "size", "numbering", "family"))
                if run in OUR_RUNS and key not in rows:
                    set_name, kind, dim, p, q, num_comp, *rest = key
                    points, mode, size, numbering, family = rest
                    shape = int(dim), int(p), int(q), int(num_comp)
                    rows[key] = Row(set_name, kind, *shape, points, mode, size, numbering, family)
                if key in rows:
                    rows[key].lines[run] = line
        except (OSError, ValueError, csv.Error) as error:
            raise ResultsError(f"cannot read {path}: {error}") from error
    if not rows:
        raise ResultsError(f"{folder / OURS}.csv has no rows, nor has any other run of ferroceed's")
    return list(rows.values())


def group_by(rows: Iterable[Row], name_of: Callable[[Row], str]) -> dict[str, list[Row]]:
    groups: dict[str, list[Row]] = {}
    for row in rows:
        groups.setdefault(name_of(row), []).append(row)
    return groups


def runs_of(rows: Sequence[Row], runs: Sequence[str] = RUNS) -> list[str]:
    """Those that reached any of the rows."""
    return [run for run in runs if any(run in row.lines for row in rows)]


def size_series(rows: Iterable[Row]) -> dict[str, list[Row]]:
    """The timed bases that have a size of their own, by shape and mode, from small to large."""
    sized = (row for row in rows if row.size and not row.is_operator and row.figure(OURS, "time_us"))
    series = group_by(sized, lambda row: row.name.rpartition(",")[0])
    return {name: sorted(rows, key=lambda row: row.figure(OURS, "bytes") or 0) for name, rows in series.items()}
