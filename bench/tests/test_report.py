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
HEADER = (
    "kind,dim,P,Q,num_comp,points_per_elem,mode,status,answered_by,num_elem,time_us,roofline_us,bytes,size,"
    "alone_us,kernel_us,copy_gb_s,gemm_tflop_s,restrict_us,basis_us,qfunction_us,basis_t_us,restrict_t_us,"
    "memory_bytes,precision,set,place"
)
FORWARD, BACKWARD, OPERATOR = "tensor,3,4,5,1,,interp", "tensor,3,4,5,1,,interp_t", "mass,3,2,3,1,,apply"


class Results(unittest.TestCase):
    def setUp(self) -> None:
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)
        self.write("ferroceed", {FORWARD: 100, BACKWARD: 400, OPERATOR: 500})
        self.write("ferroceed-magma", {OPERATOR: 250})
        self.write("shared", {FORWARD: 400, BACKWARD: 392, OPERATOR: 1000})
        self.write("magma", {FORWARD: 200, BACKWARD: 200, OPERATOR: 750})
        self.write("gen", {OPERATOR: 125})

    def write(self, run: str, times: dict[str, int], status: str = "ok", answered_by: str = "") -> None:
        """Every roofline time is 100 us."""
        answered_by = answered_by or ("ferroceed" if run.startswith("ferroceed") else "stock")
        lines = [
            f"{row},{status},{answered_by},5,{time},100,1e9,,,,1000,50,10,20,30,25,15,,f64,made-up,{place}"
            for place, (row, time) in enumerate(times.items())
        ]
        (self.folder / f"{run}.csv").write_text("\n".join([HEADER, *lines, ""]))

    def run_tool(self, name: str, *python_options: str) -> subprocess.CompletedProcess[str]:
        command = [sys.executable, "-B", *python_options, str(TOOLS / name), str(self.folder)]
        return subprocess.run(command, capture_output=True, text=True, check=False)

    def cells(self, first: str) -> list[str]:
        """Of the first line of the report that starts so. -S hides every third-party package."""
        finished = self.run_tool("report.py", "-S")
        self.assertEqual(finished.returncode, 0, finished.stderr)
        lines = (re.split(" {2,}", line) for line in finished.stdout.splitlines())
        return next(cells[1:] for cells in lines if cells[0] == first)

    def test_a_group(self) -> None:
        shares = ["2", "50.0% (25.0)", "92%", "1", "25.3%", "50.0%"]
        ratios = ["1.98x (0.98)", "1.00x (0.50)", "1.00x (0.50)"]
        self.assertEqual(self.cells("tensor"), [*shares, *ratios, "1 of 2", BACKWARD])

    def test_a_wrong_answer_is_no_rival_and_two_percent_is_not_slower(self) -> None:
        self.write("magma", {FORWARD: 200, BACKWARD: 200}, status="wrong")
        self.assertEqual(self.cells("tensor")[-4:-1], ["-", "1.98x (0.98)", "0 of 2"])

    def test_operators(self) -> None:
        self.assertEqual(self.cells(OPERATOR)[-5:], ["2.00x", "3.00x", "1.50x", "0.25x", "0.50x"])
        self.assertEqual(self.cells("average"), ["10%", "20%", "30%", "25%", "15%"])

    def test_a_line_that_was_cut_short_is_left_out(self) -> None:
        with (self.folder / "ferroceed.csv").open("a") as file:
            file.write("tensor,3,9,10,1,,interp,ok,ferroceed,5,1")
        self.assertEqual(self.cells("tensor")[0], "2")

    def test_the_verdict(self) -> None:
        cases = [("ferroceed", "wrong", ""), ("ferroceed", "ok", "stock"), ("ferroceed-magma", "hung", "")]
        for run, status, answered_by in cases:
            with self.subTest(f"{run} {status}"):
                self.write(run, {OPERATOR: 1}, status, answered_by)
                self.assertIn("did not get 1 of 1 rows right", (finished := self.run_tool("report.py")).stdout)
                self.assertEqual(finished.returncode, 1)
                self.write(run, {OPERATOR: 1})

    def test_a_folder_without_results(self) -> None:
        (self.folder / "ferroceed.csv").unlink()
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
