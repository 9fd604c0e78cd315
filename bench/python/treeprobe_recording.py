"""Writes a recording: what a process returned, trained on and predicted, as plain data.

TREEPROBE_ANSWERS names a folder, and turns recording on. Each process appends to PID.jsonl and
PID.bin there, and closes both after each event, so that a crash loses nothing. A line is an event:

    {"role": "prediction", "line": "train.py:12", "library": "xgboost", "call": 0, "at": 1.25,
     "function": "XGBClassifier.predict_proba", "spent_s": 0.002, "parts": [PART, ...]}

    returned        The value of the function that --call names.
    file            A table or a JSON file, by its values.
    fit-input       What a model is trained on, by column.
    fit-label       Its labels and weights.
    settings        Those in effect after a fit, one part each. The event also has "threads",
                    "is_random", and "has_seed", which a fixed default seed makes true too.
    model           What the model predicts on fixed rows of its own input.
    predict-input   What a model is asked about, by column.
    prediction      What it answered.
    warning         It has a "text", and no parts.
    load            A saved model that another version made. It has "text" (the file's name),
                    "made_by", "version" and "format". LightGBM saves only enough for "3.x".

"call" counts the events of that role, line and function. "at" is time.perf_counter(), and
"spent_s" is the time that recording the event took. A DMatrix, Dataset or Pool is recorded at the
line that makes it: as "fit-input" if it has labels, and otherwise as "predict-input".

"is_pooled" is true in a worker of a pool and in a thread, where the order of calls means nothing.
If a worker makes too many to record, its last event has "is_cut_short".

A PART has a "path" into the value, a "type", and a "kind": "numbers", "texts" or "opaque". An
opaque part cannot be compared, and its "text" says why. The other kinds have these keys:

    shape, count    Of the whole part.
    offset, stored  Where its values lie in PID.bin, in C order, and how many do. A number is a
                    little-endian float64: NaN if it is missing, and seconds if it is a time. A text
                    is a hash of 8 bytes, which are zeros if it is missing. If "stored" is less
                    than "count", they are whole rows at evenly spaced places.
    block_sums      For numbers that are not stored whole: the offset of 1024 float64 sums, over
                    equal blocks of all the finite values.
    digest          Of all the values. Equal digests mean equal values.
    low, high       Of the finite numbers, if there are any.
    nans            How many values are missing.
    is_probability  The numbers are probabilities, or look like them.
    text            The value itself, for one short text or a setting.

These modules may load before the program does. So at that time they import nothing which the
program's own files could be named after, such as json.
"""

from __future__ import annotations

import os
from _thread import RLock
from time import perf_counter

import treeprobe_summary
from treeprobe_part import Part, opaque

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable

FOLDER = os.environ.get("TREEPROBE_ANSWERS", "")

MOST_PARTS = 2000
MOST_VALUES = 2**22  # of one event, which is 32 MiB
MOST_INPUT_VALUES = 4096  # of one part
INPUTS = ("fit-input", "fit-label", "predict-input")

counts: dict[object, int] = {}  # by role and line
locks: dict[int, RLock] = {}  # by process, as a forked child may inherit one that is held


def gather(parts: Iterable[Part]) -> list[Part]:
    found: list[Part] = []
    try:
        for part in parts:
            if len(found) == MOST_PARTS - 1:
                return [*found, opaque("...", "rest", f"it has more than {len(found)} parts")]
            found.append(part)
    except Exception as problem:
        found.append(opaque("...", "rest", f"reading it raised {type(problem).__name__}"))
    return found


def room_of_each(parts: list[Part], most: int) -> int:
    """Small parts stay whole. A power of two seldom changes with the size of another part."""
    while sum(min(part.count, most) for part in parts) > MOST_VALUES:
        most //= 2
    return most


def as_line(event: dict[str, object]) -> bytes:
    import json

    return json.dumps(event, ensure_ascii=False, allow_nan=False).encode(errors="replace") + b"\n"


def append(event: dict[str, object], parts: Iterable[Part] | None, started: float) -> None:
    stem = os.path.join(FOLDER, str(os.getpid()))
    with open(stem + ".bin", "ab") as values:
        if parts is not None:
            found = gather(parts)
            room = room_of_each(
                found, MOST_INPUT_VALUES if event["role"] in INPUTS else MOST_VALUES
            )
            event["parts"] = [treeprobe_summary.write(part, room, values) for part in found]
    with open(stem + ".jsonl", "ab") as events:
        events.write(as_line({**event, "at": started, "spent_s": perf_counter() - started}))


def write(event: dict[str, object], parts: Iterable[Part] | None, since: float = 0) -> None:
    """The work for it began at `since`. It never raises: a full disk must not end the program."""
    if not FOLDER:
        return
    with locks.setdefault(os.getpid(), RLock()):
        try:
            append({"call": 0, **event}, parts, since or perf_counter())
        except Exception:
            pass


def write_counted(event: dict[str, object], parts: Iterable[Part] | None = None) -> None:
    """For an event that no call of a library's function stands behind."""
    key = event["role"], event.get("line")
    counts[key] = counts.get(key, -1) + 1
    known = {name: value for name, value in event.items() if value is not None}
    write({**known, "call": counts[key]}, parts)
