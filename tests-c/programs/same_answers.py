"""Runs helmholtz.py with and without ferroceed. Usage: same_answers.py LIBRARY"""

import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

PROGRAM = Path(__file__).with_name("helmholtz.py")

# Relative to the largest entry. A product rounds a few dozen times; the solve
# stops at a residual of 1e-13, on a matrix whose condition is under 1e4.
TOLERANCES = {"mass": 1e-14, "stiffness": 1e-14, "solution": 1e-9}


def run(resource: str, preload: str) -> tuple[dict[str, NDArray[np.float64]], str]:
    """Returns the program's results and its standard error."""
    environment = dict(os.environ, LD_PRELOAD=preload, FERROCEED_LOG="info")
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "results.npz")
        done = subprocess.run(
            [sys.executable, str(PROGRAM), resource, str(path)],
            env=environment,
            stderr=subprocess.PIPE,
            text=True,
            check=False,
        )
        assert done.returncode == 0, done.stderr
        with np.load(path) as results:
            return dict(results), done.stderr


def main(library: str) -> None:
    expected, log = run("/cpu/self/ref/serial", preload="")
    assert "ferroceed" not in log, log

    found, log = run("/cpu/self/ferroceed", preload=library)
    for mode in "weight", "interp", "interp_t", "grad", "grad_t":
        row = rf"^ferroceed: +[1-9]\d* .* ferroceed_\w+_{mode}$"
        assert re.search(row, log, re.MULTILINE), f"no {mode} kernel ran:\n{log}"

    for name, tolerance in TOLERANCES.items():
        error = np.abs(found[name] - expected[name]).max()
        error /= np.abs(expected[name]).max()
        assert error <= tolerance, f"{name} differs by {error:.1e}"
        print(f"PASS: {name} agrees with libCEED's own to {error:.1e}")


if __name__ == "__main__":
    main(*sys.argv[1:])
