"""`import ferroceed` before and after libceed, on a libCEED with gen. Usage: import_order.py early|late|preloaded"""

import importlib
import sys
import warnings
from pathlib import Path

import numpy as np

order = sys.argv[1]
if order != "early":
    importlib.import_module("libceed")
with warnings.catch_warnings(record=True) as said:
    warnings.simplefilter("always")
    import ferroceed
libceed = importlib.import_module("libceed")


def is_served(resource):
    before = ferroceed.launch_count()
    ceed = libceed.Ceed(resource)
    weights = ceed.Vector(4)
    ceed.BasisTensorH1Lagrange(2, 1, 2, 2, libceed.GAUSS).apply(1, libceed.EVAL_WEIGHT, libceed.VECTOR_NONE, weights)
    assert abs(weights.norm(libceed.NORM_1) - 4) < 1e-14
    return ferroceed.launch_count() > before


def count_fused_copies(applies):
    before = ferroceed.fused_apply_count()
    ceed = libceed.Ceed("/cpu/self/ferroceed")
    nodes = ceed.StridedElemRestriction(2, 3, 1, 6, np.array([1, 3, 3], dtype=np.int32))
    copy = ceed.Operator(ceed.IdentityQFunction(1, libceed.EVAL_NONE, libceed.EVAL_NONE))
    for field in ("input", "output"):
        copy.set_field(field, nodes, libceed.BASIS_NONE, libceed.VECTOR_ACTIVE)
    u, v = ceed.Vector(6), ceed.Vector(6)
    u.set_value(2)
    for _ in range(applies):
        copy.apply(u, v)
    assert v.norm(libceed.NORM_1) == 12
    return ferroceed.fused_apply_count() - before


in_time = order != "late"
assert ferroceed.in_time == in_time
found = [("too late to fuse" in str(warning.message), warning.filename) for warning in said]
assert found == ([] if in_time else [(True, __file__)]), said

assert is_served("/gpu/hip/shared") == in_time
assert is_served("/gpu/hip/magma") and is_served("/gpu/hip/magma/det") and is_served("/cpu/self/ferroceed")
# gen is fast only on stock's bases. It comes last, since asking for shared could have displaced those.
assert not is_served("/gpu/hip/gen")
assert count_fused_copies(3) == 3

copies = {line.split()[-1] for line in Path("/proc/self/maps").read_text().splitlines() if "/libferroceed" in line}
assert len(copies) == 1, copies
print(f"PASS: imported {order}, ferroceed leaves gen its own bases")
