"""The benchmark program on the emulator. .ci/bench sets BENCH, LIBRARY and FAULTS to the files that it built."""

from __future__ import annotations

import csv
import os
import subprocess
import unittest

# faults.c strikes the second of these.
BASIS_ROWS = ["tensor,2,2,3,2,,interp", "tensor,2,2,3,2,,interp_t", "tensor,2,2,3,2,,deriv", "tensor,2,2,3,1,,interp"]


def start(*arguments: str, fault: str = "") -> subprocess.CompletedProcess[str]:
    preload = f"{os.environ['FAULTS']}:{os.environ['LIBRARY']}"
    return subprocess.run(
        [os.environ["BENCH"], "--traffic", "1e5", *arguments, "/cpu/self/ferroceed"],
        env={**os.environ, "LD_PRELOAD": preload, "FAULT": fault},
        capture_output=True,
        text=True,
        timeout=120,
        check=False,
    )


def run(rows: list[str], *arguments: str, fault: str = "") -> list[dict[str, str]]:
    finished = start("--workers", "2", *(f"--row={row}" for row in rows), *arguments, fault=fault)
    finished.check_returncode()
    return sorted(csv.DictReader(finished.stdout.splitlines()), key=lambda line: int(line["place"]))


def statuses(rows: list[str], fault: str, *arguments: str) -> list[str]:
    return [line["status"] for line in run(rows, "--elements", "13", *arguments, fault=fault)]


class Faults(unittest.TestCase):
    @classmethod
    def setUpClass(cls) -> None:
        """Compiles the kernels, which a short timeout would not allow."""
        run(BASIS_ROWS, "--check-only")

    def test_a_fault_costs_only_its_row(self) -> None:
        outcomes = {"crash": "crashed", "late-crash": "crashed", "refuse": "refused", "idle": "wrong", "spoil": "wrong"}
        for fault, status in outcomes.items():
            with self.subTest(fault):
                self.assertEqual(statuses(BASIS_ROWS, fault), ["ok", status, "ok", "ok"])

    def test_each_reason_to_refuse_is_said_once_and_each_wrong_row_is_named(self) -> None:
        rows = [f"--row=tensor,2,2,3,2,,{mode},{size}" for mode in ("interp_t", "deriv_t") for size in (3, 5)]
        refused = start("--check-only", *rows, fault="refuse")
        self.assertEqual(refused.stdout.count(",refused,"), 4)
        self.assertEqual([refused.stderr.count(f"no {mode} here") for mode in ("interpolation", "gradient")], [1, 1])
        self.assertEqual(start("--check-only", *rows, fault="idle").stderr.count(" wrong: "), 4)

    def test_a_hang_costs_only_its_row(self) -> None:
        self.assertEqual(statuses(BASIS_ROWS, "hang", "--timeout", "3"), ["ok", "hung", "ok", "ok"])


class Workloads(unittest.TestCase):
    def test_bytes_charged(self) -> None:
        expected = {
            "tensor,2,2,3,2,,deriv,8": 8 * 2 * (4 + 2 * 9) * 8,
            "tensor,3,3,4,3,,weight,8": 8 * 64 * 8,
            "poisson,3,3,4,1,,apply,8": 8 * 6 * 64 * 8 + 8 * 27 * 4 + 2 * 125 * 8,
        }
        lines = run(list(expected), "--check-only")
        self.assertEqual([float(line["bytes"]) for line in lines], list(expected.values()))

    def test_apply_add_is_charged_for_reading_its_output(self) -> None:
        (line,) = run(["tensor,2,2,3,1,,interp_add,8"], "--check-only")
        if line["status"] == "skipped":
            self.skipTest("libCEED 0.12 has no ApplyAdd")
        self.assertEqual((line["status"], float(line["bytes"])), ("ok", 8 * (9 + 2 * 4) * 8))

    def test_a_size_in_bytes_gives_an_odd_count(self) -> None:
        (line,) = run([f"tensor,2,2,3,1,,interp,{10 * 13 * 8}B"], "--profile")
        self.assertEqual(line["num_elem"], "11")

    def test_every_file_of_shapes_can_be_read(self) -> None:
        finished = start(
            "--all", "--shapes=bench/sweep.csv", "--shapes=bench/startup/operators.csv", "--shard", "9999/10000"
        )
        self.assertEqual((finished.returncode, finished.stderr), (0, ""))

    def test_bad_rows_are_named(self) -> None:
        causes = {
            "tensor,3,2": "fewer columns",
            "tensor,3,2,3,1,,apply": "unknown mode",
            "tensor,3,2,3,1,,interp,lots": "'lots'",
            "collocated,3,2,3,1,,interp": "P = Q",
            "points,3,2,3,1,8,weight": "no weights",
            "mass,3,2,3,10,,apply": "1 to 9 components",
            "mass,3,2,3,1,,step": "an operator's mode",
            "mass,3,2,3,1,,apply,,zigzag": "numbering 'zigzag'",
            "mass,3,2,3,1,,apply,,,Big Ones": "family 'Big Ones'",
            "tensor,3,2,3,1,,interp,,curve": "only an operator",
            "elastic,3,2,3,2,,apply": "as many components",
            "maxwell,2,6,4,1,,apply": "is 3D",
            "hex-maxwell,3,20,8,1,,apply": "P = 12, 54, 144, 300",
            "transfer,3,20,44,1,,apply": "Q = 6, 20, 45, 84",
            "curlcurl,3,7,4,1,,apply": "P = 6, 20",
        }
        for row, cause in causes.items():
            with self.subTest(row):
                finished = start("--row", row)
                self.assertEqual(finished.returncode, 2)
                self.assertIn(cause, finished.stderr)
