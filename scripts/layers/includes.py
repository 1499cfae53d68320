"""Which C and C++ modules include which. A source and its header are one module."""

import re
from collections.abc import Iterator
from pathlib import Path

SUFFIXES = {".c", ".cc", ".cpp", ".cxx", ".h", ".hpp"}
INCLUDE = re.compile(r'\s*#\s*include\s*["<]([^">]+)[">]')


def includes(root: Path, folders: list[str], search: list[str]) -> Iterator[tuple[str, str, str]]:
    """Yields the module, the one that it includes, and the place. `search` is the compiler's include path."""

    def module(file: Path) -> str:
        return str(file.relative_to(root).with_suffix(""))

    for file in sorted(file for folder in folders for file in (root / folder).rglob("*") if file.suffix in SUFFIXES):
        bases = [file.parent, *(root / base for base in search)]
        for number, line in enumerate(file.read_text(encoding="utf-8").splitlines(), 1):
            if match := INCLUDE.match(line):
                candidates = ((base / match[1]).resolve() for base in bases)
                header = next((path for path in candidates if path.is_file() and path.is_relative_to(root)), file)
                if module(header) != module(file):
                    yield module(file), module(header), f"{file.relative_to(root)}:{number}"
