"""Records the answers that treeprobe asks for: a function's value, and a file's."""

from __future__ import annotations

import treeprobe_recording
from treeprobe_part import opaque
from treeprobe_values import Walk


def record_returned(value: object) -> None:
    nothing = [opaque("", "NoneType", "the function returns nothing")]
    parts = nothing if value is None else Walk().value("", value)
    treeprobe_recording.write({"role": "returned"}, parts)
