"""Reads a table or a JSON file that a command has written, for --answer. Nothing is unpickled."""

from __future__ import annotations

import contextlib
import csv
import gzip
import importlib
import itertools
import json
import marshal
import os
import struct
import tempfile
from collections.abc import Callable, Iterable, Iterator
from typing import IO, TYPE_CHECKING

from treeprobe_frames import TableWalk
from treeprobe_part import CHUNK, NAN, Part
from treeprobe_scalars import TEXT, part_of_items
from treeprobe_values import Walk

if TYPE_CHECKING:
    from treeprobe_part import Foreign
    from treeprobe_values import Parts

LARGEST_JSON = 2**26  # bytes. Python's objects take ten times as many.
MISSING = {"", "NA", "N/A", "NULL", "null", "None", "<NA>"}
NUMBER_TYPES = ["int64", "float32", "float64", TEXT]  # each holds all that those before it do

files = contextlib.ExitStack()  # those that the parts read from, until they are recorded


def open_text(path: str) -> IO[str]:
    opener: Foreign = gzip.open if path.lower().endswith(".gz") else open
    with opener(path, "rb") as file:
        is_wide = file.read(2) in (b"\xff\xfe", b"\xfe\xff")
    encoding = "utf-16" if is_wide else "utf-8-sig"
    text: IO[str] = opener(path, "rt", encoding=encoding, errors="surrogateescape", newline="")
    return text


def number_in(cell: str) -> float:
    if cell in MISSING:
        return NAN
    if "_" in cell:
        raise ValueError("only Python takes 1_2 for a number")
    return int(cell) if cell.lstrip("-").isdigit() else float(cell)


def is_printed_float32(cell: str, number: float) -> bool:
    digits = len(cell.lower().partition("e")[0].replace(".", "").lstrip("+-0 "))
    if abs(number) > 3e38:
        return False
    nearest = struct.unpack("f", struct.pack("f", number))[0]
    return float(f"{nearest:.{digits}g}") == number


def narrowest_type(cells: Iterable[str], so_far: str) -> str:
    """The type decides how much rounding is allowed, and a text file does not state it."""
    rank = NUMBER_TYPES.index(so_far)
    try:
        for cell in cells if so_far != TEXT else ():
            number = number_in(cell)
            if rank < 2 and isinstance(number, float) and number % 1 > 0:
                rank = 1 if is_printed_float32(cell, number) else 2
    except ValueError:
        return TEXT
    return NUMBER_TYPES[rank]


class Columns:
    """Turns rows into columns through a temporary file, so that memory stays bounded."""

    def __init__(self, rows: Iterator[list[str]], width: int, spool: IO[bytes]) -> None:
        self.spool, self.count = spool, 0
        self.types = [NUMBER_TYPES[0]] * width
        self.pieces: list[list[tuple[int, int]]] = [[] for _ in range(width)]
        while batch := list(itertools.islice(rows, 1 + 4 * CHUNK // width)):
            if any(len(row) != width for row in batch):
                raise ValueError("its rows differ in length")
            self.count += len(batch)
            for index, cells in enumerate(zip(*batch)):
                self.types[index] = narrowest_type(cells, self.types[index])
                self.pieces[index].append((spool.tell(), spool.write(marshal.dumps(cells))))

    def cells(self, index: int) -> Iterator[str]:
        for offset, size in self.pieces[index]:
            self.spool.seek(offset)
            yield from marshal.loads(self.spool.read(size))

    def part(self, index: int, name: str) -> Part:
        read: Foreign = (lambda cell: cell or None) if self.types[index] == TEXT else number_in
        return part_of_items(
            name, self.types[index], [self.count], lambda: map(read, self.cells(index))
        )


def is_header(row: list[str]) -> bool:
    """pandas calls the columns of an array 0, 1 and so on."""
    numbers = [cell for cell in row if cell]
    is_counting = len(row) > 1 and numbers == [str(index) for index in range(len(numbers))]
    return is_counting or narrowest_type(row, NUMBER_TYPES[0]) == TEXT


def read_delimited(path: str) -> Iterable[Part]:
    with open_text(path) as file:
        delimiter = max(
            ",\t;| " if ".txt" in path.lower() else ",\t;|", key=file.readline(2**20).count
        )
        file.seek(0)
        rows: Iterator[list[str]] = (row or [""] for row in csv.reader(file, delimiter=delimiter))
        first = next(rows)
        names = first if is_header(first) else [""] * len(first)
        rows = rows if names is first else itertools.chain([first], rows)
        rows = (row for row in rows if row != [""] or len(first) == 1)
        columns = Columns(rows, len(first), files.enter_context(tempfile.TemporaryFile()))
    if ".txt" in path.lower() and (TEXT in columns.types or not columns.count):
        raise ValueError("it is prose, and no table")
    paths = [
        name if name and names.count(name) == 1 else f"{name}[:, {index}]"
        for index, name in enumerate(names)
    ]
    order = part_of_items("(names of the columns)", TEXT, [len(names)], lambda: names)
    return [order, *itertools.starmap(columns.part, enumerate(paths))]


def read_whole(path: str) -> str:
    with open_text(path) as file:
        text = file.read(LARGEST_JSON + 1)
    if len(text) > LARGEST_JSON:
        raise ValueError("it is too large to hold")
    return text


def read_json_lines(path: str) -> Parts:
    lines = read_whole(path).split("\n")
    return Walk().value("", [json.loads(line) for line in lines if line.strip()])


def read_json(path: str) -> Parts:
    try:
        return Walk().value("", json.loads(read_whole(path)))
    except json.JSONDecodeError:
        return read_json_lines(path)


def read_npy(path: str) -> Parts:
    return Walk().value("", importlib.import_module("numpy").load(path, mmap_mode="r"))


def read_npz(path: str) -> Parts:
    arrays = dict(importlib.import_module("numpy").load(path))
    if {"format", "shape", "data"} <= arrays.keys():
        return Walk().value("", importlib.import_module("scipy.sparse").load_npz(path))
    return Walk().value("", arrays)


def read_typed(path: str, arrow_module: str, polars_function: str) -> Parts:
    """Whichever library wrote the file is there to read it."""
    from treeprobe_failure import Unavailable
    from treeprobe_table import safe_arrow

    try:
        safe_arrow("comparing it")
    except Unavailable:
        table = getattr(importlib.import_module("polars"), polars_function)(path)
    else:
        table = importlib.import_module(arrow_module).read_table(path, memory_map=True)
    return TableWalk().value("", table)


READERS: dict[str, Callable[[str], Iterable[Part]]] = {
    **dict.fromkeys((".csv", ".tsv", ".txt"), read_delimited),
    **dict.fromkeys((".jsonl", ".ndjson"), read_json_lines),
    **dict.fromkeys(
        (".parquet", ".pq"), lambda path: read_typed(path, "pyarrow.parquet", "read_parquet")
    ),
    **dict.fromkeys(
        (".feather", ".arrow"), lambda path: read_typed(path, "pyarrow.feather", "read_ipc")
    ),
    ".json": read_json,
    ".npy": read_npy,
    ".npz": read_npz,
}


def parts_of_file(path: str) -> Iterable[Part] | None:
    """None for a file that cannot be read by its values, whatever the reason."""
    stem, ending = os.path.splitext(path.lower())
    reader = READERS.get(os.path.splitext(stem)[1] if ending == ".gz" else ending)
    try:
        return reader(path) if reader else None
    except Exception:
        return None
