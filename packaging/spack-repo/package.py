# `make dist-source` fills in the values between @ signs, and puts the source archive beside this file.
from pathlib import Path

from spack.package import Prefix, Spec, depends_on, license, version
from spack_repo.builtin.build_systems.makefile import MakefilePackage


class Ferroceed(MakefilePackage):  # type: ignore[misc]
    """Faster drop-in GPU backends for libCEED. It finds libCEED and the GPU's toolkit at run time, so one
    build serves them all."""

    license("BSD-2-Clause")

    url = Path(__file__).absolute().with_name("ferroceed-@VERSION@.tar.gz").as_uri()
    version("@VERSION@", sha256="@SHA256@")

    depends_on("c", type="build")
    depends_on("rust@@RUST@:", type="build")

    sanity_check_is_file = ("bin/ferroceed", "lib/libferroceed.so.0")

    def build(self, spec: Spec, prefix: Prefix) -> None:
        """`make install` builds, with the soname that plain `make` leaves out."""

    def check(self) -> None:
        """`make test` would build a libCEED, and take minutes."""

    @property
    def install_targets(self) -> "list[str]":  # Quoted, since Spack runs on Python 3.6.
        return ["install", f"PREFIX={self.prefix}"]
