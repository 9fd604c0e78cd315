"""Which interpreter this is, and which packages it has imported. It imports none itself."""

from __future__ import annotations

import os
import sys


def folder_above(module: object) -> str | None:
    """The folder on sys.path that a module came from; None for the standard library."""
    # Through __dict__, since asking a lazy module for an attribute would load it.
    path = getattr(module, "__dict__", {}).get("__file__")
    if not isinstance(path, str):
        return None
    folder = os.path.dirname(path)
    if os.path.basename(path).startswith("__init__."):
        folder = os.path.dirname(folder)
    return None if folder == os.path.dirname(os.__file__) else folder


def installed_in(folder: str) -> dict[str, str]:
    """By the names of the .dist-info folders, which is far quicker than importlib.metadata."""
    ending = ".dist-info"
    entries = os.listdir(folder) if os.path.isdir(folder) else []
    parts = [entry[: -len(ending)].partition("-") for entry in entries if entry.endswith(ending)]
    return {name.lower(): version for name, _, version in parts}


def package_versions() -> dict[str, str]:
    versions = {}
    installed: dict[str, dict[str, str]] = {}
    for name, module in sorted(sys.modules.copy().items()):
        folder = None if "." in name or name.startswith("_") else folder_above(module)
        if folder is None or module.__dict__.get("__name__") != name:
            continue
        if folder not in installed:
            installed[folder] = installed_in(folder)
        version = module.__dict__.get("__version__")
        if not isinstance(version, str):
            version = installed[folder].get(name.lower())
        if version:
            versions[name] = version
    return versions


def facts() -> dict[str, str]:
    """Keys and values for a result's environment."""
    found = {
        "python.version": sys.version.split()[0],
        "python.executable": os.fsencode(sys.executable).decode(errors="replace"),
    }
    for name, version in package_versions().items():
        found["package." + name] = version
    return found
