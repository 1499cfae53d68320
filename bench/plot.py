"""Draws the benchmark's plots, as SVG files beside its CSV files."""

from __future__ import annotations

import argparse
import sys
from pathlib import Path

from results import ResultsError, load

# These are drawn as PNG too.
IN_README = ("operators",)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="where ferroceed.csv and the other runs are")
    parser.add_argument("--format", choices=("svg", "png", "pdf"), default="svg")
    arguments = parser.parse_args()
    try:
        from figures import FIGURES, save
    except ModuleNotFoundError as error:
        print(f"The plots were skipped: {error}. To draw them:")
        print(f"  {sys.executable} -m pip install matplotlib\n  {sys.executable} {sys.argv[0]} {arguments.folder}")
        return 0

    try:
        rows = load(arguments.folder)
        for name, draw in FIGURES.items():
            figure = draw(rows)
            for suffix in dict.fromkeys([arguments.format, *["png"] * (name in IN_README)]):
                path = arguments.folder / f"{name}.{suffix}"
                if figure:
                    save(figure, path)
                    print(f"Drew {path}")
    except (ResultsError, OSError) as error:
        print(error, file=sys.stderr)
        return 2
    return 0


if __name__ == "__main__":
    sys.exit(main())
