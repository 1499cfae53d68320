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

# For each FERROCEED_OPERATORS, the kernels that must run.
KERNELS = {
    "off": [rf"\w+_{mode}" for mode in ("weight", "interp", "interp_t", "grad", "grad_t")],
    "on": [rf"Operator\w*{name}\w*" for name in ("Mass3DBuild", "MassApply", "Poisson3DBuild", "Poisson3DApply")],
}


def run(resource: str, preload: str, operators: str = "on") -> tuple[dict[str, NDArray[np.float64]], str]:
    """Returns the program's results and its standard error."""
    environment = dict(os.environ, LD_PRELOAD=preload, FERROCEED_LOG="info", FERROCEED_OPERATORS=operators)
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

    for operators, kernels in KERNELS.items():
        found, log = run("/cpu/self/ferroceed", preload=library, operators=operators)
        for kernel in kernels:
            row = rf"^ferroceed: +[1-9]\d* .* ferroceed_{kernel}$"
            assert re.search(row, log, re.MULTILINE), f"no kernel like {kernel} ran:\n{log}"

        for name, tolerance in TOLERANCES.items():
            error = np.abs(found[name] - expected[name]).max()
            error /= np.abs(expected[name]).max()
            assert error <= tolerance, f"{name} differs by {error:.1e}"
            print(f"PASS: with operators {operators}, {name} agrees with libCEED's own to {error:.1e}")


if __name__ == "__main__":
    main(*sys.argv[1:])
