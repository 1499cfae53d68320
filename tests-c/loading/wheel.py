"""Python's libceed wheel, which has CPU backends only. Usage: wheel.py preloaded|opened LIBRARY"""

import ctypes
import sys

import libceed
import numpy as np

mode, path = sys.argv[1:]
if mode == "preloaded":
    ferroceed = ctypes.CDLL(None)
else:
    libceed.Ceed("/cpu/self")
    ferroceed = ctypes.CDLL(path)
    assert ferroceed.FerroceedRegisterEmulator() == 0
ferroceed.FerroceedGetLaunchCount.restype = ctypes.c_uint64

ceed = libceed.Ceed("/cpu/self/ferroceed")
basis = ceed.BasisTensorH1Lagrange(1, 1, 2, 2, libceed.GAUSS)
u, v = ceed.Vector(4), ceed.Vector(4)
u.set_array(np.array([-1.0, 1.0, 2.0, 8.0]))
basis.apply(2, libceed.EVAL_INTERP, u, v)

x = np.array([-1, 1]) / np.sqrt(3)
with v.array_read() as values:
    np.testing.assert_allclose(values, np.concatenate([x, 5 + 3 * x]), rtol=1e-14)
assert ferroceed.FerroceedGetLaunchCount() == 1
