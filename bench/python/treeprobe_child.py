"""A thread in each Python child of the user's function, which says what that process holds.

It runs only while a leak in the children is being recorded (treeprobe_children.py). The two sides
talk through files, since a pool closes or inherits any descriptor.
"""

from __future__ import annotations

import _thread
import contextlib
import gc
import json
import os
import sys
import time
import tracemalloc
import types
from collections import deque
from pathlib import Path
from typing import Any

FOLDER = Path(__file__).parent / "children"
CONTAINERS = (list, dict, set, deque, bytearray)
MOST_FRAMES = 25
PAUSE_S = 0.02


def send(name: str, message: object) -> None:
    part = FOLDER / f"{name}.part"
    part.write_text(json.dumps(message))
    part.replace(FOLDER / name)


def find_containers() -> dict[str, Any]:
    """Those in the variables of modules and of their classes, by file and name."""
    found = {}
    for module in list(sys.modules.values()):
        variables = vars(module) if type(module) is types.ModuleType else {}
        path = variables.get("__file__")
        if not isinstance(path, str) or "site-packages" in path or path == __file__:
            continue
        for name, value in list(variables.items()):
            if issubclass(type(value), CONTAINERS):
                found[f"{path}:{name}"] = value
            elif type(value) is type:
                parts = [part for part in vars(value).items() if type(part[1]) in CONTAINERS]
                found.update({f"{path}:{name}.{attribute}": part for attribute, part in parts})
    return found


def take_tally(emptied: str | None) -> dict[str, object]:
    containers = find_containers()
    if emptied in containers:
        containers[emptied].clear()
    if gc.isenabled():
        gc.collect()
    if not tracemalloc.is_tracing():
        tracemalloc.start(MOST_FRAMES)
    sites = [
        ([(frame.filename, frame.lineno) for frame in reversed(site.traceback)], site.size)
        for site in tracemalloc.take_snapshot().statistics("traceback")
    ]
    return {"sites": sites, "lengths": {name: len(item) for name, item in containers.items()}}


def serve(first: int) -> None:
    number = first
    with contextlib.suppress(OSError):  # the folder goes when treeprobe ends
        while True:
            request = FOLDER / f"request-{number}"
            while not request.exists():
                time.sleep(PAUSE_S)
            send(f"{os.getpid()}-{number}", take_tally(json.loads(request.read_text())))
            number += 1


def start_thread() -> None:
    with contextlib.suppress(OSError):
        first = len(list(FOLDER.glob("request-*[0-9]")))
        (FOLDER / f"{os.getpid()}.child").touch()
        _thread.start_new_thread(serve, (first,))


def follow_forks() -> None:
    if hasattr(os, "register_at_fork"):
        os.register_at_fork(after_in_child=start_thread)
