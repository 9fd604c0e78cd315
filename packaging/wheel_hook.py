"""Puts the executable and its files into the wheel.

`pip install` of the source compiles it here, against this system's libraries. scripts/release sets
TREEPROBE_BUILT to an unpacked archive, and TREEPROBE_PLATFORM to the tag that this has earned.
"""

from __future__ import annotations

import os
import re
import subprocess
import sysconfig
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface


def compile_source(root: Path) -> Path:
    stage = root / "build" / "wheel"
    command = ["make", "-s", f"-j{os.cpu_count()}", "install", f"DESTDIR={stage}", "PREFIX="]
    if subprocess.run(command, cwd=root).returncode != 0:
        raise SystemExit("treeprobe did not compile. docs/install.md lists the packages it needs.")
    return stage


class WheelHook(BuildHookInterface):  # type: ignore[type-arg]
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        built = Path(os.environ.get("TREEPROBE_BUILT") or compile_source(Path(self.root)))
        platform = os.environ.get("TREEPROBE_PLATFORM") or sysconfig.get_platform()
        build_data["tag"] = "py3-none-" + re.sub(r"\W", "_", platform)
        build_data["pure_python"] = False
        for file in built.rglob("*"):
            if not file.is_file():
                continue
            if file.parent == built / "bin":
                build_data["shared_scripts"][str(file)] = file.name
            elif file.parent == built:
                build_data["shared_data"][str(file)] = f"share/doc/treeprobe/{file.name}"
            else:
                build_data["shared_data"][str(file)] = str(file.relative_to(built))
