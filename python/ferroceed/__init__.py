"""Faster GPU backends for libCEED. Import this before libceed, and use libceed as before.

`in_time` says whether ferroceed was loaded before libCEED, which it needs to serve gen and shared.
"""

import ctypes
import warnings
from pathlib import Path

__all__ = ["compile_count", "fused_apply_count", "in_time", "launch_count"]

_FILE = str(Path(__file__).with_name("libferroceed.so"))


def _is_libceed_loaded() -> bool:
    mappings = Path("/proc/self/maps").read_bytes().splitlines()
    names = (line.rpartition(b"/")[2] for line in mappings)
    return any(name.startswith((b"libceed.so", b"libceed-", b"_ceed_cffi.")) for name in names)


def _load() -> tuple[ctypes.CDLL, bool]:
    program = ctypes.CDLL(None)
    if hasattr(program, "FerroceedGetLaunchCount"):
        # Preloaded. A second copy would only get in its way.
        return program, True
    if not _is_libceed_loaded():
        # In the global scope, the library's hooks will see libCEED register its backends.
        return ctypes.CDLL(_FILE, ctypes.RTLD_GLOBAL), True

    # Now we can only add backends. gen would build on a shared of ours, and run slower, so that name stays
    # stock's. The library is private, lest its CeedInit hook add shared later. Each call prints its own failure.
    library = ctypes.CDLL(_FILE, ctypes.RTLD_LOCAL)
    library.CeedRegister_Magma()
    library.CeedRegister_Magma_Det()
    library.FerroceedRegisterEmulator()
    return library, False


_library, in_time = _load()
if not in_time:
    warnings.warn(
        "libCEED was loaded first, so it is too late to fuse /gpu/*/gen: gen and shared stay libCEED's own, and "
        "only magma and /cpu/self/ferroceed are served. Import ferroceed before libceed; in a notebook, restart "
        "the kernel first.",
        RuntimeWarning,
        stacklevel=2,
    )


def _count(function: str) -> int:
    return int(ctypes.CFUNCTYPE(ctypes.c_uint64)((function, _library))())


def launch_count() -> int:
    """How many kernels ferroceed has launched in this process. If it does not rise, stock is answering."""
    return _count("FerroceedGetLaunchCount")


def compile_count() -> int:
    """How many kernels ferroceed has compiled in this process."""
    return _count("FerroceedGetCompileCount")


def fused_apply_count() -> int:
    """How many operator applies ferroceed has fused in this process. Each part of a composite counts."""
    return _count("FerroceedGetFusedApplyCount")
