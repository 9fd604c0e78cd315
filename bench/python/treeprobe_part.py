"""A part is a run of numbers or of texts, which is read a chunk at a time."""

from __future__ import annotations

import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable, Sequence
    from typing import Any

    Foreign = Any  # an object of a library, or of the program
    Chunks = Callable[[], Iterable[Foreign]]

CHUNK = 2**16  # values, which then stay in the processor's cache
NAN = float("nan")

bases: dict[type, set[tuple[str, str]]] = {}  # of a class: their packages and names


class Part:
    """A chunk is a list of Python's numbers, or a flat NumPy array. For texts it is their hashes.

    `notes` go into the recording as they are.
    """

    def __init__(
        self, path: str, kind: str, type_name: str, shape: Sequence[int], chunks: Chunks
    ) -> None:
        self.path, self.kind, self.type_name, self.chunks = path, kind, type_name, chunks
        self.shape = [int(size) for size in shape]
        self.count = 1
        for size in self.shape:
            self.count *= size
        self.notes: dict[str, object] = {}
        self.is_sparse = False  # a chunk is then the places of some nonzeros, and their values


def opaque(path: str, type_name: str, reason: str) -> Part:
    part = Part(path, "opaque", type_name, [0], list)
    part.notes["text"] = reason
    return part


def printable(text: str, most: int = 200) -> str:
    return "".join(each if each.isprintable() else "?" for each in text[:most])


def name_of_type(kind: type) -> str:
    """Without the inner modules, since libraries move their classes between those."""
    package = str(kind.__module__).partition(".")[0]
    return kind.__name__ if package == "builtins" else f"{package}.{kind.__name__}"


def loaded(module: str) -> Foreign:
    """None unless the program has imported it."""
    return sys.modules.get(module)


def is_a(kind: type, package: str, *names: str) -> bool:
    """By name, so that nothing is imported and no code of the program's runs."""
    if kind not in bases:
        bases[kind] = {
            (str(base.__module__).partition(".")[0], base.__name__) for base in kind.__mro__
        }
    return any((package, name) in bases[kind] for name in names)
