"""Finds the version that a library has written into a saved model."""

from __future__ import annotations

import os

from treeprobe_part import loaded

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import BinaryIO

    from treeprobe_part import Foreign

END_BYTES = 256  # a native file has its version this near to one of its ends
PIECE, MOST_PIECES = 2**20, 256

# Each has a library, a pattern, and what makes a version of its groups.
STAMPS: tuple[tuple[str, bytes, Foreign], ...] = (
    ("xgboost", rb'"version":\s*\[\s*(\d+),\s*(\d+),\s*(\d+)\s*\]', bytes.decode),
    ("xgboost", rb"\x07version\[#L\0{7}\x03i(.)i(.)i(.)", ord),
    ("xgboost", rb"\A(?:binf)?.{12}[\0\1]\0{3}[\0\1]\0{3}([\1-\3])\0{3}(.)\0{3}", ord),
    ("lightgbm", rb"tree\r?\nversion=v(\d+)", bytes.decode),
    ("catboost", rb"Branch: tags/v(\d[\d.]*)", bytes.decode),
    ("sklearn", rb"_sklearn_version.{1,12}?(\d+\.\d+(?:\.\d+)?)", bytes.decode),
)


def version_in(library: str, data: bytes) -> str | None:
    """Its parts may be fewer than three: LightGBM writes only the first."""
    import re

    for owner, pattern, read in STAMPS:
        found = re.search(pattern, data, re.DOTALL) if owner == library else None
        if found:
            return ".".join(str(read(group)) for group in found.groups())
    return None


def ends_of(model: Foreign) -> bytes:
    """Of a model in memory, or in the file of that name."""
    if isinstance(model, (bytes, bytearray)):
        return bytes(model[:END_BYTES] + model[-END_BYTES:])
    path = os.path.expanduser(model)
    if not os.path.isfile(path):  # reading a pipe would empty it
        return b""
    with open(path, "rb") as file:
        head = file.read(END_BYTES)
        file.seek(max(0, os.path.getsize(path) - END_BYTES))
        return head + file.read()


def unpacked(file: BinaryIO) -> Foreign:
    head = file.read(16)
    file.seek(0)
    for packer in getattr(loaded("joblib.compressor"), "_COMPRESSORS", {}).values():
        if head.startswith(packer.prefix):
            return packer.decompressor_file(file)
    return file


def versions_in_pickle(path: Foreign) -> dict[str, str]:
    """By library. It reads the whole file, so it is for one that did not load."""
    versions: dict[str, str] = {}
    if not os.path.isfile(path):
        return versions
    with open(path, "rb") as file:
        stream, piece = unpacked(file), b""
        for _, more in zip(range(MOST_PIECES), iter(lambda: stream.read(PIECE), b"")):
            piece = piece[-END_BYTES:] + more
            for library in {owner for owner, _, _ in STAMPS} - versions.keys():
                version = version_in(library, piece)
                versions.update({library: version} if version else {})
    return versions
