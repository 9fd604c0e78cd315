"""Turns the user's interpreter into a worker of treeprobe.

It loads the worker's C code as a library, and hands it one callback. Through that, the C code calls
functions of the modules beside this file, with JSON in both directions (bench/engines/python.h).
Measuring and judging stay in C.

The arguments are the paths of shared libraries. The last is the worker, which needs the others.
"""

from __future__ import annotations

import ctypes
import gc
import importlib
import json
import os
import sys

import treeprobe_failure

Handler = ctypes.CFUNCTYPE(ctypes.c_void_p, ctypes.c_char_p, ctypes.c_char_p)

# The C code reads an answer after the callback has returned.
latest_answer = ctypes.create_string_buffer(1)


def dispatch(name: str, arguments: bytes) -> str:
    """ctypes would swallow an exception, so each becomes an answer."""
    module, function = name.split(".")
    try:
        called = getattr(importlib.import_module("treeprobe_" + module), function)
        return json.dumps({"value": called(*json.loads(arguments))}, allow_nan=False)
    except BaseException as problem:
        return json.dumps(treeprobe_failure.describe(problem))


def handle(name: bytes, arguments: bytes) -> int:
    global latest_answer
    latest_answer = ctypes.create_string_buffer(dispatch(name.decode(), arguments).encode())
    return ctypes.addressof(latest_answer)


def collect_garbage() -> None:
    """Frees what Python would free some time later, so that it does not pass for a leak.

    If the user's code has turned the collector off, its garbage does pile up.
    """
    if gc.isenabled() and gc.get_threshold()[0]:
        gc.collect()
    clear_caches = getattr(sys, "_clear_internal_caches", None) or sys._clear_type_cache
    clear_caches()


def freeze_objects() -> None:
    """Keeps all that the imports made out of later collections, which then take microseconds."""
    gc.collect()
    gc.freeze()


def hidden_domains() -> list[int]:
    """The allocator domains that take no blocks from malloc, as PyMemAllocatorDomain has them."""
    raw, memory, objects = range(3)
    if os.environ.get("PYTHONMALLOC") == "malloc":
        return []
    return [raw, memory, objects] if sys.version_info >= (3, 15) else [memory, objects]


def main() -> int:
    if sys.hexversion < 0x03080000:
        sys.exit(f"it is Python {sys.version.split()[0]}")
    libraries = [ctypes.CDLL(path) for path in sys.argv[1:]]
    return int(libraries[-1].treeprobe_python_worker(Handler(handle)))


if __name__ == "__main__":
    sys.exit(main())
