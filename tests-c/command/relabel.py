"""Gives a cache entry a hostile label, by the format in docs/cache.md. Usage: relabel.py ENTRY"""

import hashlib
import sys
from pathlib import Path

TEXTS = ['a\x1b[2J\n"\x7f\x9b\u202e\U0001f600', "\r", "x" * 100_000]

entry = Path(sys.argv[1])
body = b"".join(len(text.encode()).to_bytes(8, "little") + text.encode() for text in TEXTS)
entry.write_bytes(entry.read_bytes()[:48] + hashlib.sha256(body).digest() + body)
