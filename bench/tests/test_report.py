"""The tables and plots, from made-up results whose summaries are easy to work out."""

from __future__ import annotations

import re
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

import numpy
from numpy.testing import assert_allclose

import figures
from results import load

TOOLS = Path(__file__).parent.parent
SHAPE = "kind,dim,P,Q,num_comp,points_per_elem,mode,size"
COLUMNS = {
    **dict.fromkeys(("alone_us", "kernel_us", "memory_bytes", "numbering", "num_points", "compiles"), ""),
    **{"status": "ok", "num_elem": "5", "roofline_us": "100", "bytes": "1e9", "copy_gb_s": "1000"},
    **{"gemm_tflop_s": "50", "precision": "f64", "set": "made-up", "repeats": "yes", "first_ms": "8"},
}
FORWARD, BACKWARD, OPERATOR = "tensor,3,4,5,1,,interp", "tensor,3,4,5,1,,interp_t", "mass,3,2,3,1,,apply"
OTHER_OPERATOR = "mass,3,3,4,1,,apply"


class Folder(unittest.TestCase):
    def setUp(self) -> None:
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)
        self.write("ferroceed", {FORWARD: 100, BACKWARD: 400, OPERATOR: 500})
        self.write("ferroceed-magma", {OPERATOR: 250})
        self.write("shared", {FORWARD: 400, BACKWARD: 392, OPERATOR: 1000})
        self.write("magma", {FORWARD: 200, BACKWARD: 200, OPERATOR: 750})
        self.write("gen", {OPERATOR: 125})

    def write(self, run: str, times: dict[str, int], **columns: str | list[str]) -> None:
        """Every roofline time is 100 us. A column has one value, or one for each row."""
        name = Path(run).name
        answered_by = "ferroceed" if name.startswith(("ferroceed", "unfused")) else "stock"
        columns = {**COLUMNS, "answered_by": answered_by, "fused": str(int(name.startswith("ferroceed"))), **columns}
        lines = [f"{SHAPE},time_us,family,{','.join(columns)},place"]
        for place, (row, time) in enumerate(times.items()):
            values = (value if isinstance(value, str) else value[place] for value in columns.values())
            family = "" if row in (FORWARD, BACKWARD) else "tensor"
            lines.append(f"{row}{',' * (7 - row.count(','))},{time},{family},{','.join(values)},{place}")
        (self.folder / run).parent.mkdir(exist_ok=True)
        (self.folder / f"{run}.csv").write_text("\n".join([*lines, ""]))

    def run_tool(self, name: str, *python_options: str) -> subprocess.CompletedProcess[str]:
        command = [sys.executable, "-B", *python_options, str(TOOLS / name), str(self.folder)]
        return subprocess.run(command, capture_output=True, text=True, check=False)

    def cells(self, first: str, after: str = "") -> list[str]:
        """Of the first line that starts so, after some words. -S hides every third-party package."""
        finished = self.run_tool("report.py", "-S")
        self.assertEqual(finished.returncode, 0, finished.stderr)
        lines = (re.split(" {2,}", line) for line in finished.stdout[finished.stdout.index(after) :].splitlines())
        return next(cells[1:] for cells in lines if cells[0] == first)


class Results(Folder):
    def test_a_group(self) -> None:
        shares = ["2", "50.0% (25.0)", "92%", "1", "25.3%", "50.0%"]
        ratios = ["1.98x (0.98)", "1.00x (0.50)", "1.00x (0.50)"]
        self.assertEqual(self.cells("tensor"), [*shares, *ratios, "1 of 2", BACKWARD])

    def test_a_wrong_answer_is_no_rival_and_two_percent_is_not_slower(self) -> None:
        self.write("magma", {FORWARD: 200, BACKWARD: 200}, status="wrong")
        self.assertEqual(self.cells("tensor")[-4:-1], ["-", "1.98x (0.98)", "0 of 2"])

    def test_a_line_that_was_cut_short_is_left_out(self) -> None:
        with (self.folder / "ferroceed.csv").open("a") as file:
            file.write("tensor,3,9,10,1,,interp,ok,ferroceed,5,1")
        self.assertEqual(self.cells("tensor")[0], "2")

    def test_the_verdict(self) -> None:
        cases = [
            ("ferroceed", "status", "wrong"),
            ("ferroceed", "answered_by", "stock"),
            ("ferroceed", "repeats", "no"),
            ("ferroceed-magma", "status", "hung"),
            ("ferroceed-gen", "status", "wrong"),
            ("unfused-shared", "fused", "1"),
        ]
        for run, column, value in cases:
            with self.subTest(f"{run} {column}"):
                self.write(run, {OPERATOR: 1}, **{column: value})
                self.assertIn("did not get 1 of 1 rows right", (finished := self.run_tool("report.py")).stdout)
                self.assertEqual(finished.returncode, 1)
                self.write(run, {OPERATOR: 1})

    def test_a_folder_without_results(self) -> None:
        for path in self.folder.glob("ferroceed*"):
            path.unlink()
        finished = self.run_tool("report.py")
        self.assertEqual(finished.returncode, 2)
        self.assertIn("ferroceed.csv", finished.stderr)

    def test_the_plot_by_degree(self) -> None:
        figure = figures.by_degree(load(self.folder))
        assert figure
        self.assertGreater(len(figure.axes[0].lines), 2)
        for line, (name, share) in zip(figure.axes[0].lines, [("ferroceed", 50), ("stock shared", 25.25)]):
            self.assertEqual(line.get_label(), name)
            assert_allclose(numpy.asarray(line.get_xydata()), [[3, share]], atol=0.01)

    def test_plots_are_skipped_without_matplotlib(self) -> None:
        finished = self.run_tool("plot.py", "-S")
        self.assertEqual(finished.returncode, 0)
        self.assertIn("The plots were skipped", finished.stdout)


class Operators(Folder):
    def setUp(self) -> None:
        super().setUp()
        both = (OPERATOR, OTHER_OPERATOR)
        taken, fused = ["1e8", "3e8"], ["1", "0"]
        self.write("ferroceed-gen", dict(zip(both, (100, 400))), memory_bytes=taken, fused=fused, repeats="no")
        self.write("unfused-shared", dict(zip(both, (900, 400))))
        self.write("gen", dict(zip(both, (400, 100))))
        self.write("magma", dict(zip(both, (800, 800))))

    def test_a_family(self) -> None:
        counts, share = ["2 of 2", "1", "0"], "50.0% (25.0)"
        speeds = ["1.00x (0.25)", "1.00x (0.25)", "4.00x (2.00)", "3.00x (1.00)", "1 of 2"]
        self.assertEqual(self.cells("ferroceed-gen"), [*counts, share, *speeds, "0.20 (0.30)", "8", OTHER_OPERATOR])

    def test_a_wrong_answer_of_stock_is_shown_and_is_no_rival(self) -> None:
        self.write("gen", {OPERATOR: 400, OTHER_OPERATOR: 100}, status=["ok", "wrong"])
        self.assertEqual(self.cells("ferroceed-gen")[4:6], ["4.00x (4.00)", "2.83x (2.00)"])
        self.assertIn("wrong", self.cells(OTHER_OPERATOR))

    def test_an_operator_that_is_left_to_gen_is_marked(self) -> None:
        self.write("ferroceed-gen", {OPERATOR: 400}, answered_by="stock", fused="0")
        self.assertEqual(self.cells(OPERATOR)[0], "*400.0")

    def test_a_free_surface_and_a_step(self) -> None:
        surface, step = "mpm,3,2,2,3,surface,apply,2e8B", "mpm,3,2,2,3,8,step,2e8B"
        parts = {
            f"step_{part}_ms": ["", ms] for part, ms in zip(("restrictions", "create", "apply", "destroy"), "9124")
        }
        self.write("ferroceed", {surface: 300, step: 400}, num_points=["10", "20"], **parts)
        self.assertEqual(self.cells(surface), ["1.50x"])
        self.assertEqual(self.cells("ferroceed", "A whole step"), ["1.00", "2.00", "4.00", "7.00", "9.00"])

    def test_growth(self) -> None:
        counts = ["1000", "10000", "100000"]
        times = {f"{OPERATOR},{count}": time for count, time in zip(counts, (10, 20, 300))}
        self.write("ferroceed", times, num_elem=counts, memory_bytes=["0", "1e6", "9e6"])
        self.assertEqual(self.cells(f"{OPERATOR},N"), ["1.50", "0.90"])

    def test_the_plot(self) -> None:
        figure = figures.operators(load(self.folder))
        assert figure
        bars = {bars.get_label(): [bar.get_height() for bar in bars] for bars in figure.axes[0].containers}
        self.assertEqual((bars["ferroceed as gen"], bars["stock gen"]), ([100, 25], [25, 100]))

    def test_first_applies(self) -> None:
        for cache, ours, stock, compiles in (("cold", "300", "600", "1"), ("warm", "3", "12", "0")):
            self.write(f"{cache}/ferroceed-gen", {OPERATOR: 1}, first_ms=ours, compiles=compiles)
            self.write(f"{cache}/gen", {OPERATOR: 1}, first_ms=stock)
        finished = self.run_tool("first_apply.py", "-S")
        self.assertEqual(finished.returncode, 0, finished.stderr)
        self.assertEqual(finished.stdout.split()[-6:], ["300", "600", "0.50", "3.0", "12.0", "0.25"])

        self.write("warm/ferroceed-gen", {OPERATOR: 1}, compiles="1")
        finished = self.run_tool("first_apply.py", "-S")
        self.assertEqual(finished.returncode, 1)
        self.assertIn("missed the disk cache", finished.stderr)
