"""Loads the tables that are not delimited text, for bench/worker/table/frame.c.

A column is taken as the type that the file gives it. Nothing is unpickled.
"""

from __future__ import annotations

import codecs
import io
import itertools
import json
import mmap
import os
import re
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import BinaryIO

import treeprobe_folder
import treeprobe_unpack
from treeprobe_arrays import Foreign, array_at, require
from treeprobe_columns import Part, array_parts, arrow_parts
from treeprobe_failure import BadInput, Unavailable, as_text

# What people call the arrays of a .npz file.
TARGET_NAME = re.compile(r"(y|labels?|targets?)(_?(train|test|val|valid|true))?", re.IGNORECASE)
WEIGHT_NAME = re.compile(r"(w|sample_weights?|weights|qid|groups)(_train|_test)?", re.IGNORECASE)

JSON_ADVICE = 'Write a line for each row, as to_json(FILE, orient="records", lines=True) does'

parts: list[Part] = []


def mapped(file: BinaryIO) -> mmap.mmap:
    return mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)


def safe_arrow(purpose: str) -> Foreign:
    arrow = require("pyarrow", purpose)
    require("numpy", purpose)
    if [int(number) for number in re.findall(r"\d+", arrow.__version__)[:3]] < [14, 0, 1]:
        raise Unavailable(
            f"pyarrow {arrow.__version__} can run code that a file holds (CVE-2023-47248). "
            "Upgrade it to 14.0.1 or later, or give another interpreter with --python"
        )
    return arrow


ARROW_READERS: dict[str, tuple[str, Callable[[Foreign, Foreign], Foreign]]] = {
    "Parquet": ("parquet", lambda module, source: module.ParquetFile(source).read()),
    "Feather": ("feather", lambda module, source: module.read_table(source)),
    "Arrow stream": ("ipc", lambda module, source: module.open_stream(source).read_all()),
    "ORC": ("orc", lambda module, source: module.ORCFile(source).read()),
}


def read_with_arrow(file: BinaryIO, file_format: str, purpose: str) -> list[Part]:
    arrow = safe_arrow(purpose)
    module, read = ARROW_READERS[file_format]
    table = read(require(f"pyarrow.{module}", purpose), arrow.BufferReader(mapped(file)))
    return arrow_parts(arrow, table)


def json_rows(file: BinaryIO) -> Iterator[object]:
    """pyarrow's own reader refuses NaN, which Python's json module writes."""
    text = io.TextIOWrapper(file, encoding="utf-8-sig")
    is_array = text.read(4096).lstrip().startswith("[")
    text.seek(0)
    if is_array:
        yield from json.load(text)
        return
    for number, line in enumerate(text, 1):
        try:
            if line.strip():
                yield json.loads(line)
        except json.JSONDecodeError as problem:
            raise BadInput(f"line {number} is not JSON ({problem.msg}). {JSON_ADVICE}") from None


def read_json(file: BinaryIO, purpose: str) -> list[Part]:
    """Rows take far more memory as Python objects, so they are converted in batches."""
    arrow = safe_arrow(purpose)
    rows = json_rows(file)
    tables = []
    while batch := list(itertools.islice(rows, 10_000)):
        tables.append(arrow.Table.from_struct_array(arrow.array(batch, from_pandas=True)))
    table = arrow.concat_tables(tables, promote_options="permissive")
    if table.num_rows == 1:
        raise BadInput(f"it is one JSON object. {JSON_ADVICE}")
    return arrow_parts(arrow, table)


def read_npy(file: BinaryIO, purpose: str) -> list[Part]:
    numpy = require("numpy", purpose)
    return array_parts(numpy, numpy.load(file, allow_pickle=False), None)


def read_npz(file: BinaryIO, purpose: str) -> list[Part]:
    """Arrays stand side by side, and the likeliest target comes last."""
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
    is_single = {name: array.shape[1:] in ((), (1,)) for name, array in arrays.items()}
    weights = [name for name in arrays if is_single[name] and WEIGHT_NAME.fullmatch(name)]
    targets = [name for name in arrays if is_single[name] and TARGET_NAME.fullmatch(name)]
    names = sorted(arrays, key=lambda name: (name in targets, is_single[name], name not in weights))
    return [
        part._replace(role="weights") if name in weights else part
        for name in names
        for part in array_parts(numpy, arrays[name], name)
    ]


def read_libsvm(file: BinaryIO, purpose: str) -> list[Part]:
    datasets = require("sklearn.datasets", purpose)
    if file.read(len(codecs.BOM_UTF8)) != codecs.BOM_UTF8:
        file.seek(0)
    features, labels = datasets.load_svmlight_file(file, zero_based=True)
    first = 0 if (features.indices == 0).any() else 1
    return [Part(features[:, first:], "feature", first_index=first), Part(labels, "label")]


READERS = {"JSON": read_json, ".npy": read_npy, ".npz": read_npz, "libsvm": read_libsvm}


def read_folder(path: Path, out: BinaryIO) -> tuple[list[Part] | None, list[str]]:
    folder = treeprobe_folder.list_folder(path)
    if not folder.typed_format:
        treeprobe_folder.join_text(folder, out)
        return None, folder.remarks
    arrow = safe_arrow("reading a folder of parts")
    return arrow_parts(arrow, treeprobe_folder.read_typed(arrow, folder)), folder.remarks


def read_any(
    file: BinaryIO, file_format: str, out: BinaryIO
) -> tuple[list[Part] | None, list[str]]:
    """Gives the columns, or None if it has written another file to `out`; and its remarks."""
    purpose = f"reading {'an' if file_format[0] in 'AO' else 'a'} {file_format} file"
    if file_format == "folder":
        return read_folder(Path(os.fsdecode(file.read())), out)
    if file_format in ARROW_READERS:
        return read_with_arrow(file, file_format, purpose), []
    if file_format in READERS:
        return READERS[file_format](file, purpose), []
    return None, treeprobe_unpack.unpack(file, file_format, out)


def read_or_explain(
    file: BinaryIO, file_format: str, out: BinaryIO
) -> tuple[list[Part] | None, list[str]]:
    """Each library has exceptions of its own for a damaged file."""
    try:
        return read_any(file, file_format, out)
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
        form = "a folder of parts" if file_format == "folder" else file_format
        raise BadInput(f"it cannot be read as {form}: {problem}") from None


def load(descriptor: int, file_format: str, spare: int, most_columns: int) -> dict[str, object]:
    """If the file only wraps another, that is written to the spare descriptor."""
    with open(descriptor, "rb") as file, open(spare, "wb", closefd=False) as out:
        file.seek(0)
        found, remarks = read_or_explain(file, file_format, out)
        out.seek(0)
    told = [as_text(remark) for remark in remarks]
    if found is None:
        return {"remarks": told}
    parts[:] = found
    width = sum(part.width() for part in parts)
    if width > most_columns:
        raise BadInput(f"it has {width} columns, and there can be {most_columns}")
    return {
        "remarks": told,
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
