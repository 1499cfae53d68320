"""The benchmark program's operators, on the emulator."""

from __future__ import annotations

import unittest

from test_program import run, start

# One of each kind, and of each QFunction of our own.
EVERY_KIND = [
    "mass,2,2,3,2,,apply",
    "poisson,2,2,3,2,,apply,,shuffled",
    "elastic,2,2,3,2,,apply,,first-met",
    "collocated-poisson,1,3,3,1,,apply",
    "flow,3,2,2,5,,apply,,curve",
    "tet-elastic,3,4,4,3,,apply",
    "curlcurl,3,20,14,1,,apply",
    "composite,3,20,14,1,,apply",
    "hex-maxwell,3,12,8,1,,apply",
    "divdiv,3,4,4,1,,apply",
    "transfer,3,6,20,1,,apply",
    "transfer,3,6,20,1,,apply_t",
]
AT_POINTS = ["mpm,2,2,2,2,surface,step", "points-mass,2,2,2,1,3,apply"]
# faults.c strikes the second of these with the faults that are for one row.
SMALL = [f"mass,2,2,3,2,,apply,{count}" for count in (4, 13, 5, 6)]


def column(name: str, rows: list[str], fault: str, *arguments: str) -> list[str]:
    return [line[name] for line in run(rows, *arguments, fault=fault)]


class Checks(unittest.TestCase):
    def expect_right_and_wrong(self, rows: list[str]) -> None:
        for fault, status in {"": "ok", "idle": "wrong", "spoil": "wrong"}.items():
            with self.subTest(fault):
                self.assertEqual(column("status", rows, fault, "--elements=13", "--check-only"), [status] * len(rows))

    def test_every_kind_is_checked(self) -> None:
        self.expect_right_and_wrong(EVERY_KIND)

    def test_operators_at_points_are_checked(self) -> None:
        (step,) = run(AT_POINTS[:1], "--elements=13")
        if step["status"] == "skipped":
            self.skipTest("libCEED 0.12 has no operators at points")
        self.assertEqual((step["status"], step["num_points"]), ("ok", str(200 + 5 * 8)))
        self.assertTrue(all(step[f"step_{part}_ms"] for part in ("restrictions", "create", "apply", "destroy")))
        self.expect_right_and_wrong(AT_POINTS)

    def test_one_bad_entry_is_seen(self) -> None:
        """The last is sampled. No sampled element has the middle one."""
        for fault, words in {"last-entry": "entry 881 of 882 is", "middle-nan": "entry 441 of 882 is nan"}.items():
            with self.subTest(fault):
                finished = start("--row=mass,2,2,3,2,,apply,400,first-met", "--check-only", fault=fault)
                self.assertIn(f"wrong: {words}", finished.stderr)

    def test_a_boundary_that_is_left_out_is_seen(self) -> None:
        self.assertEqual(column("status", ["composite,3,20,14,1,,apply,162"], "first-part", "--check-only"), ["wrong"])

    def test_bits_that_differ_are_recorded(self) -> None:
        for fault, repeats in {"": "yes", "wobble": "no"}.items():
            (line,) = run(SMALL[:1], "--check-only", fault=fault)
            self.assertEqual((line["status"], line["repeats"]), ("ok", repeats))

    def test_the_count_of_fused_applies_is_recorded(self) -> None:
        for fault, fused in {"always-fused": "1", "fused-once": "0"}.items():
            self.assertEqual(column("fused", SMALL[:1], fault, "--check-only"), [fused])


class Workers(unittest.TestCase):
    @classmethod
    def setUpClass(cls) -> None:
        """Compiles the kernels, which a short timeout would not allow."""
        run(SMALL, "--check-only")

    def test_a_fault_costs_only_its_row(self) -> None:
        outcomes = {"crash": "crashed", "late-crash": "crashed", "refuse": "refused", "late-spoil": "wrong"}
        for fault, status in {**outcomes, "early-hang": "hung", "hang": "hung"}.items():
            with self.subTest(fault):
                self.assertEqual(column("status", SMALL, fault, "--timeout=2"), ["ok", status, "ok", "ok"])

    def test_operators_are_built_together_if_they_fit_and_never_during_a_turn(self) -> None:
        for memory, events in {"1e9": "bbttbbtt", "1": "btbtbtbt"}.items():
            finished = start("--workers=2", f"--memory={memory}", *(f"--row={row}" for row in SMALL), fault="trace")
            lines = finished.stdout.splitlines()[1:]
            self.assertEqual("".join("b" if line == "building" else "t" for line in lines), events)


class Rows(unittest.TestCase):
    def test_bytes_and_flops_charged(self) -> None:
        """A cell has 19 edges and 18 faces, of which 12 are on its surface."""
        coarse, fine, tet_nodes = 19, 2 * 19 + 2 * 18, 6 * 20
        expected = {
            "poisson,2,2,3,2,,apply,4": (4 * (9 * 3 * 8 + 4 * 4) + 2 * 2 * 9 * 8, 0),
            "divdiv,3,4,4,1,,apply,6": (6 * (4 * 11 * 8 + 4 * 5) + 2 * 18 * 8, 4 * 6 * 4 * 4 * 4),
            "transfer,3,6,20,1,,apply,6": (6 * 26 * 7 + (coarse + fine) * 8, 2 * 6 * tet_nodes),
            "composite,3,20,14,1,,apply,6": (
                6 * 14 * 11 * 8 + tet_nodes * 7 + 12 * (6 * 8 * 8 + 8 * 7) + 2 * fine * 8,
                4 * (tet_nodes * 14 * 6 + 12 * 8 * 6 * 2),
            ),
        }
        lines = run(list(expected), "--check-only")
        self.assertEqual([(int(line["bytes"]), int(line["flops"] or 0)) for line in lines], list(expected.values()))

    def test_a_size_in_bytes_gives_a_whole_box(self) -> None:
        per_element = 9 * 8 + 4 * 4 + 2 * 2 * 8
        rows = [f"mass,2,2,3,2,,apply,{count * per_element}B" for count in (1, 24, 25)]
        self.assertEqual(column("num_elem", rows, "", "--profile"), ["4", "16", "25"])

    def test_a_mesh_past_32_bits_is_skipped(self) -> None:
        self.assertEqual(column("status", ["poisson,3,2,3,1,,apply,20000000"], ""), ["skipped"])

    def test_families_are_selected(self) -> None:
        rows = [f"{SMALL[0]},,one", f"{SMALL[1]},,two", SMALL[2], "tensor,2,2,3,2,,interp"]
        self.assertEqual(column("family", rows, "", "--families=two,tensor", "--check-only"), ["two", "tensor"])
        self.assertIn("family 'tenser'", start(f"--row={SMALL[0]}", "--families=tenser").stderr)
