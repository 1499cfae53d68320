"""Builds the command and the library for pip, and adds them to the wheel."""

import shutil
import subprocess
import tempfile
from pathlib import Path
from typing import Any

from hatchling.builders.config import BuilderConfig
from hatchling.builders.hooks.plugin.interface import BuildHookInterface


class WheelHook(BuildHookInterface[BuilderConfig]):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        if version == "editable":
            raise SystemExit("ferroceed cannot be installed as editable, since its library is not among its sources")
        self.tree = Path(tempfile.mkdtemp())
        script = Path(self.root, "packaging/wheel-files.sh")
        built = subprocess.run([script, self.tree], stdout=subprocess.PIPE, text=True, check=False)
        if built.returncode:
            shutil.rmtree(self.tree)
            raise SystemExit(built.returncode)
        build_data["pure_python"] = False
        build_data["tag"] = f"py3-none-{built.stdout.strip()}"
        # The command finds one copy in ../lib. The package needs its own, since `pip install --target` drops that.
        build_data["force_include"][str(next(self.tree.glob("lib/*")))] = "ferroceed/libferroceed.so"
        build_data["shared_scripts"] = {str(self.tree / "bin/ferroceed"): "ferroceed"}
        build_data["shared_data"] = {str(self.tree / folder): folder for folder in ("lib", "share")}

    def finalize(self, version: str, build_data: dict[str, Any], artifact_path: str) -> None:
        shutil.rmtree(self.tree)
