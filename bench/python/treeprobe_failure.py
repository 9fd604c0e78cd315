"""How a failure in Python reaches the C code."""

from __future__ import annotations

import os
import traceback


class BadInput(Exception):
    """What the user asked for is wrong. The message is for them, and has no traceback."""


class Unavailable(Exception):
    """What the user asked for is not here, such as a package or a GPU."""


def as_text(text: str) -> str:
    """JSON for C can hold neither a NUL nor the stray bytes of a file's name."""
    return text.encode(errors="replace").decode().replace("\0", "?")


def describe(problem: BaseException) -> dict[str, str]:
    """The kinds are those of base/error.h."""
    if isinstance(problem, BadInput):
        return {"kind": "usage", "failure": as_text(str(problem))}
    if isinstance(problem, Unavailable):
        return {"kind": "unavailable", "failure": as_text(str(problem))}
    frames = problem.__traceback__
    our_folder = os.path.dirname(__file__)
    while frames and os.path.dirname(frames.tb_frame.f_code.co_filename) == our_folder:
        frames = frames.tb_next
    summary = type(problem).__name__
    if str(problem).strip():
        summary += ": " + str(problem).strip().splitlines()[0]
    lines = traceback.format_exception(type(problem), problem, frames)
    return {"kind": "failed", "failure": as_text(summary), "traceback": as_text("".join(lines))}
