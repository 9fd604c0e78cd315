"""Loads Parquet, Feather, NumPy and libsvm files for bench/worker/table/frame.c.

Nothing is decided here. A cell is a number, or else the text that it would be in a CSV file, and
the C code applies the same rules to it. Nothing is unpickled.
"""

from __future__ import annotations

import codecs
import mmap
import re
from collections.abc import Iterable, Sequence
from typing import BinaryIO, NamedTuple

from treeprobe_arrays import Foreign, array_at, require
from treeprobe_failure import BadInput, Unavailable, as_text


class Part(NamedTuple):
    """One column, or several columns of numbers. A missing value is NaN."""

    values: Foreign
    name: str | None = None
    texts: Sequence[str] = ()  # if there are any, the values are places in this list
    first_index: int = 0  # for the names of several columns

    def width(self) -> int:
        return int(self.values.shape[1]) if self.values.ndim == 2 else 1

    def describe(self) -> Iterable[dict[str, object]]:
        texts = [as_text(text) for text in self.texts]
        for index in range(self.first_index, self.first_index + self.width()):
            name = f"{self.name}[{index}]" if self.name and self.width() > 1 else self.name
            yield {"name": as_text(name or ""), "texts": texts}


parts: list[Part] = []


def mapped(file: BinaryIO) -> mmap.mmap:
    return mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)


def text_of(value: object) -> str:
    if isinstance(value, bytes):
        return value.decode("latin-1")
    return "" if value is None else str(value)


def times_part(is_missing: Foreign, name: str | None) -> Part:
    """Dates and times are never trained on, so one date can stand for them all."""
    return Part(is_missing.astype("int8"), name, ["1970-01-01", ""])


def arrow_part(arrow: Foreign, field: Foreign, column: Foreign) -> Part:
    types = arrow.types
    if types.is_dictionary(column.type):
        chunks = [chunk.dictionary_decode() for chunk in column.chunks]
        column = arrow.chunked_array(chunks, column.type.value_type)
    is_period = b"pandas.period" in (field.metadata or {}).values()
    if types.is_temporal(column.type) or is_period:
        return times_part(column.is_null().to_numpy(), field.name)
    if types.is_decimal(column.type):
        column = column.cast(arrow.string()).cast(arrow.float64())
    if types.is_integer(column.type) or types.is_floating(column.type):
        return Part(column.to_numpy(), field.name)
    try:
        values = column.unique()
        places = require("pyarrow.compute", "Reading it").index_in(column, value_set=values)
    except arrow.ArrowNotImplementedError:  # lists and the like
        values, places = column, arrow.array(range(len(column)))
    return Part(places.to_numpy(), field.name, [text_of(value) for value in values.to_pylist()])


def arrow_parts(arrow: Foreign, table: Foreign) -> list[Part]:
    """pandas saves an index last, but writes it first in a CSV file, where it has no name."""
    table.validate(full=True)
    index = (table.schema.pandas_metadata or {}).get("index_columns", [])
    found = [arrow_part(arrow, field, table.column(i)) for i, field in enumerate(table.schema)]
    found.sort(key=lambda part: part.name not in index)
    if found and found[0].name == "__index_level_0__":
        found[0] = found[0]._replace(name="")
    return found


def safe_arrow(purpose: str) -> Foreign:
    arrow = require("pyarrow", purpose)
    require("numpy", purpose)
    if [int(number) for number in re.findall(r"\d+", arrow.__version__)[:3]] < [14, 0, 1]:
        raise Unavailable(
            f"pyarrow {arrow.__version__} can run code that a file holds (CVE-2023-47248). "
            "Upgrade it to 14.0.1 or later, or give another interpreter with --python"
        )
    return arrow


def read_parquet(file: BinaryIO, purpose: str) -> list[Part]:
    arrow = safe_arrow(purpose)
    source = arrow.BufferReader(mapped(file))
    return arrow_parts(arrow, require("pyarrow.parquet", purpose).ParquetFile(source).read())


def read_feather(file: BinaryIO, purpose: str) -> list[Part]:
    arrow = safe_arrow(purpose)
    source = arrow.BufferReader(mapped(file))
    return arrow_parts(arrow, require("pyarrow.feather", purpose).read_table(source))


def array_parts(numpy: Foreign, array: Foreign, name: str | None) -> list[Part]:
    if array.ndim not in (1, 2):
        raise BadInput(f"{name or 'its array'} has the shape {array.shape}, which is not a table")
    if array.dtype.names:
        fields = array.dtype.names
        return [part for field in fields for part in array_parts(numpy, array[field], field)]
    if array.dtype.kind in "iuf":
        return [Part(array, name)]
    if array.ndim == 2:
        named = [(column, name and f"{name}[{i}]") for i, column in enumerate(array.T)]
        return [part for column, label in named for part in array_parts(numpy, column, label)]
    if array.dtype.kind in "mM":
        return [times_part(numpy.isnat(array), name)]
    values, places = numpy.unique(array, return_inverse=True)
    return [Part(places, name, [text_of(value) for value in values.tolist()])]


def read_npy(file: BinaryIO, purpose: str) -> list[Part]:
    numpy = require("numpy", purpose)
    return array_parts(numpy, numpy.load(file, allow_pickle=False), None)


def read_npz(file: BinaryIO, purpose: str) -> list[Part]:
    """Arrays stand side by side, and single columns come last, since the target is one."""
    numpy = require("numpy", purpose)
    arrays = dict(numpy.load(file, allow_pickle=False))
    if {"format", "shape", "data"} <= arrays.keys():
        file.seek(0)
        return [Part(require("scipy.sparse", purpose).load_npz(file).tocsr())]
    if len({array.shape[:1] for array in arrays.values()}) > 1:
        shapes = ", ".join(f"{name} {array.shape}" for name, array in list(arrays.items())[:8])
        raise BadInput(
            f"its arrays differ in length: {shapes}. Save those of one table alone, as "
            "numpy.savez(FILE, X=X, y=y) does"
        )
    names = sorted(arrays, key=lambda name: arrays[name].shape[1:] in ((), (1,)))
    return [part for name in names for part in array_parts(numpy, arrays[name], name)]


def read_libsvm(file: BinaryIO, purpose: str) -> list[Part]:
    datasets = require("sklearn.datasets", purpose)
    if file.read(len(codecs.BOM_UTF8)) != codecs.BOM_UTF8:
        file.seek(0)
    features, labels = datasets.load_svmlight_file(file, zero_based=True)
    first = 0 if (features.indices == 0).any() else 1
    return [Part(features[:, first:], "feature", first_index=first), Part(labels, "label")]


READERS = {
    "Parquet": read_parquet,
    "Feather": read_feather,
    ".npy": read_npy,
    ".npz": read_npz,
    "libsvm": read_libsvm,
}


def read_parts(file: BinaryIO, file_format: str) -> list[Part]:
    """Each library has exceptions of its own for a damaged file."""
    try:
        return READERS[file_format](file, f"reading a {file_format} file")
    except (BadInput, Unavailable):
        raise
    except MemoryError as problem:
        raise Unavailable(f"it does not fit in memory ({problem})") from None
    except Exception as problem:
        if "allow_pickle" in str(problem):
            raise BadInput(
                "it holds pickled Python objects, which can run code when they are read. Save "
                "numbers or strings, as X.astype(float) gives, or save a data frame as Parquet"
            ) from None
        raise BadInput(f"it cannot be read as {file_format}: {problem}") from None


def load(descriptor: int, file_format: str, most_columns: int) -> dict[str, object]:
    with open(descriptor, "rb") as file:
        file.seek(0)
        parts[:] = read_parts(file, file_format)
    width = sum(part.width() for part in parts)
    if width > most_columns:
        raise BadInput(f"it has {width} columns, and there can be {most_columns}")
    return {
        "rows": parts[0].values.shape[0] if parts else 0,
        "has_names": any(part.name is not None for part in parts),
        "columns": [column for part in parts for column in part.describe()],
    }


def fill(address: int, first_row: int, rows: int) -> None:
    block = array_at(address, "f8", rows, sum(part.width() for part in parts))
    start = 0
    for part in parts:
        values = part.values[first_row : first_row + rows]
        dense = values.toarray() if hasattr(values, "toarray") else values
        block[:, start : start + part.width()] = dense.reshape(rows, part.width())
        start += part.width()
