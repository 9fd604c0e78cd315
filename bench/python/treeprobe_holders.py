"""Finds who holds the Python objects that pile up.

The line that allocates an object is seldom at fault: a model that the user's list keeps was made by
the library. So the objects are counted twice, with some calls between. The variables that
grew are then emptied one by one, and the C code sees which recorded memory each of them frees.
"""

from __future__ import annotations

import gc
import math
import sys
from types import FrameType
from typing import Any, NamedTuple

import treeprobe_call
from treeprobe_census import (
    Census,
    Holder,
    capacity_of,
    empty,
    is_lru_cache,
    length_of,
    modules_of,
    role_of,
    source_of,
    variables_of,
)
from treeprobe_failure import as_text

MOST_ROWS = 12
MOST_WATCHED_CONTAINERS = 8
MOST_DROPPED_VARIABLES = 50

first: Census
first_lengths: dict[int, int] = {}

# The holders that grew, each with those of its containers that did.
grown: dict[Holder, list[object]] = {}

# Of those that are bounded caches: how many more calls it takes to fill them.
calls_to_fill: dict[Holder, float] = {}

NOBODY = Holder("", "", "")


def describe_file(path: str) -> dict[str, str]:
    source = source_of(path)
    return {"role": source.role, "name": as_text(source.name)}


def count_first() -> None:
    global first
    first = Census()
    for containers in first.containers.values():
        first_lengths.update((id(item), length_of(item)) for item in containers)
    first.containers.clear()  # or those that the function replaces would stay alive


def has_grown(container: object) -> bool:
    return length_of(container) > first_lengths.get(id(container), sys.maxsize)


def find_grown(containers: list[object]) -> list[object]:
    """An lru_cache stands for its dict, which nobody else may empty."""
    found = list(filter(has_grown, containers))
    parts = set(map(id, gc.get_referents(*(item for item in found if is_lru_cache(item)))))
    return [item for item in found if not (type(item) is dict and id(item) in parts)]


def count_calls_to_fill(container: object, cycles: int) -> float:
    capacity = capacity_of(container)
    length = length_of(container)
    if capacity is None:
        return math.inf
    return (capacity - length) * cycles / (length - first_lengths[id(container)])


def state_of(holder: Holder) -> tuple[int, int]:
    """It changes when the variable is assigned, or a container under it gets another item."""
    value = variables_of(sys.modules[holder.module]).get(holder.variable)
    return id(value), sum(map(length_of, grown[holder][:MOST_WATCHED_CONTAINERS]))


def line_of(frame: FrameType | None, role: str) -> str | None:
    """The innermost running line that is the user's, or a library's."""
    while frame and source_of(frame.f_code.co_filename).role != role:
        frame = frame.f_back
    return f"{source_of(frame.f_code.co_filename).name}:{frame.f_lineno}" if frame else None


def find_adding_lines() -> dict[Holder, str | None]:
    """Calls the function once more, and looks at the holders after each line of their owners."""
    states = {holder: state_of(holder) for holder in grown}
    roles = {holder: "library" if holder.package else "user" for holder in grown}
    latest: dict[str, str | None] = dict.fromkeys(roles.values())
    lines: dict[Holder, str | None] = {}

    def look(frame: FrameType, event: str, _: object) -> Any:  # noqa: ANN401
        if source_of(frame.f_code.co_filename).role not in latest or len(lines) == len(states):
            return None
        for holder, state in states.items():
            if holder not in lines and state_of(holder) != state:
                lines[holder] = latest[roles[holder]]
        for role in latest:
            latest[role] = line_of(frame.f_back if event == "return" else frame, role)
        return look

    sys.settrace(look)
    try:
        treeprobe_call.function()
    finally:
        sys.settrace(None)
    return lines


def name_of_type(kind: type) -> str:
    module = str(kind.__module__)
    package = module.partition(".")[0] + "." if role_of(module) == "library" else ""
    return package + kind.__name__


def name_in_library(holder: Holder) -> str:
    """Such as "pandas.io.cache" or "xgboost.data.Frame.buffers"; or else the module's name."""
    containers = set(map(id, grown.get(holder, [])))
    for name, value in list(variables_of(sys.modules.get(holder.module)).items()):
        if id(value) in containers:
            return f"{holder.module}.{name}"
        for attribute, part in (vars(value) if issubclass(type(value), type) else {}).items():
            if id(part) in containers:
                return f"{holder.module}.{name}.{attribute}"
    return holder.module


def name_of(holder: Holder) -> str:
    if not holder.variable:
        return name_in_library(holder)
    if variables_of(sys.modules[holder.module]).get("__file__") == treeprobe_call.file_path:
        return holder.variable
    return f"{holder.module}.{holder.variable}"


class Gain(NamedTuple):
    """What one holder gained of one type. The greatest is the most telling."""

    is_users: bool
    has_grown: bool
    is_special: bool  # which says more than the dicts and strings inside it
    size: int
    objects: int
    type_name: str
    is_users_class: bool
    holder: Holder


def find_gains(second: Census, holder: Holder, cycles: int) -> list[Gain]:
    more = second.counts[holder] - first.counts[holder]
    larger = second.sizes[holder] - first.sizes[holder]
    is_users = bool(holder.variable and not holder.package)
    containers = find_grown(second.containers[holder]) if more or larger else []
    if containers or (is_users and (more or larger)):
        grown[holder] = containers
    calls = max((count_calls_to_fill(item, cycles) for item in containers), default=math.inf)
    if calls < math.inf:
        calls_to_fill[holder] = calls
    return [
        Gain(
            is_users,
            holder in grown,
            role_of(str(kind.__module__)) != "python",
            larger[kind],
            more[kind],
            name_of_type(kind),
            role_of(str(kind.__module__)) == "user",
            holder,
        )
        for kind in more.keys() | larger.keys()
        if holder in grown or more[kind] >= cycles / 2  # a few objects come and go in any cache
    ]


def describe(gain: Gain, line: str | None, cycles: int) -> dict[str, object]:
    """The keys are those of `struct kept_objects`."""
    texts = {
        "type": gain.type_name,
        "users_class": gain.type_name if gain.is_users_class else None,
        "variable" if gain.holder.variable else "library_variable": name_of(gain.holder),
        "package": gain.holder.package,
        "library_line" if gain.holder.package else "python_line": line,
    }
    row: dict[str, object] = {key: as_text(text) for key, text in texts.items() if text}
    row["per_cycle"] = gain.objects / cycles
    if gain.is_users:
        row["bytes_per_cycle"] = gain.size / cycles
    return row


def find_growth(cycles: int) -> list[dict[str, object]]:
    second = Census()
    gains = [gain for holder in list(second.counts) for gain in find_gains(second, holder, cycles)]
    second.containers.clear()
    lines = find_adding_lines() if grown and treeprobe_call.file_path else {}
    shown = sorted(gains, reverse=True)[:MOST_ROWS]
    return [describe(gain, lines.get(gain.holder), cycles) for gain in shown]


def list_holders() -> list[dict[str, object]]:
    """Those that grew, and then the user's objects of a library, which may have grown inside.

    Garbage comes first, as each release collects it. The kinds are those of `enum holding`.
    """
    kinds = {NOBODY: "garbage"}
    kinds.update({holder: "user" for holder in grown if not holder.package})
    kinds.update({holder: "library" for holder in grown if not holder.variable})
    kinds.update({holder: "object" for holder in grown if holder not in kinds})
    for module, variables in modules_of("user").items():
        for variable, value in variables.items():
            if role_of(str(type(value).__module__)) == "library":
                kinds.setdefault(Holder(module, variable, ""), "object")
    return [
        {
            "holder": holder,
            "name": as_text(name_of(holder)),
            "package": holder.package,
            "kind": kind,
            "calls_to_fill": calls_to_fill.get(holder),
        }
        for holder, kind in list(kinds.items())[:MOST_DROPPED_VARIABLES]
    ]


def release(module: str, variable: str, package: str) -> None:
    """Emptying a container works whatever other names it has, and spares the objects beside it."""
    containers = grown.get(Holder(module, variable, package))
    for container in containers or []:
        empty(container)
    if variable and not containers:
        variables_of(sys.modules[module])[variable] = None
    gc.collect()
