"""Turns the columns of Arrow and NumPy into parts that C can read, by their types alone."""

from __future__ import annotations

import math
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from treeprobe_arrays import Foreign, require
from treeprobe_failure import BadInput, as_text

# C leaves out a column with more texts than this, so one more stands for all the rest.
MOST_TEXTS = 255


class Part(NamedTuple):
    """One column, or several columns of numbers. A missing value is NaN."""

    values: Foreign
    name: str | None = None
    texts: Sequence[str] = ()  # if there are any, the values are places in this list
    first_index: int = 0  # for the names of several columns
    role: str = "values"  # see bench/worker/table/layout.h

    def width(self) -> int:
        return int(self.values.shape[1]) if self.values.ndim == 2 else 1

    def describe(self) -> Iterable[dict[str, object]]:
        for index in range(self.first_index, self.first_index + self.width()):
            name = f"{self.name}[{index}]" if self.name and self.width() > 1 else self.name
            yield {"name": as_text(name or ""), "texts": self.texts, "role": self.role}


def text_of(value: object) -> str:
    return as_text(value.decode("latin-1") if isinstance(value, bytes) else str(value))


def text_part(places: Foreign, name: str | None, values: Sequence[object]) -> Part:
    return Part(places.clip(max=MOST_TEXTS), name, [text_of(value) for value in values])


def unused_part(rows: int, name: str | None, role: str) -> Part:
    return Part(require("numpy", "reading it").broadcast_to(math.nan, rows), name, role=role)


def is_number(arrow: Foreign, kind: Foreign) -> bool:
    return bool(arrow.types.is_integer(kind) or arrow.types.is_floating(kind))


def nested_part(arrow: Foreign, column: Foreign, name: str) -> Part:
    """Lists of numbers that are equally long, such as embeddings, are several columns."""
    compute = require("pyarrow.compute", "reading it")
    kind = column.type
    if is_number(arrow, getattr(kind, "value_type", arrow.null())):
        lengths = compute.list_value_length(column).drop_null().unique().to_pylist()
        if len(lengths) == 1 and lengths[0] > 0:
            values = require("numpy", "reading it").full((len(column), lengths[0]), math.nan)
            items = compute.list_flatten(column).to_numpy()
            values[column.is_valid().to_numpy()] = items.reshape(-1, lengths[0])
            return Part(values, name)
    return unused_part(len(column), name, "nested")


def plain_column(arrow: Foreign, column: Foreign) -> Foreign:
    """Arrow has few functions for dictionaries, extensions, decimals and the views of Polars."""
    kind = column.type
    views = {"string_view": arrow.large_string(), "binary_view": arrow.large_binary()}
    if isinstance(kind, arrow.BaseExtensionType):
        chunks = [chunk.storage for chunk in column.chunks]
        return plain_column(arrow, arrow.chunked_array(chunks, kind.storage_type))
    if arrow.types.is_dictionary(kind):
        if arrow.types.is_nested(getattr(kind.value_type, "storage_type", kind.value_type)):
            # The intervals of pandas.cut() are categories too, and their numbers tell them apart.
            return arrow.chunked_array([chunk.indices for chunk in column.chunks], kind.index_type)
        plain = views.get(str(kind.value_type), kind.value_type)
        chunks = [chunk.dictionary.cast(plain).take(chunk.indices) for chunk in column.chunks]
        return arrow.chunked_array(chunks, plain)
    if arrow.types.is_decimal(kind):
        return column.cast(arrow.string()).cast(arrow.float64())
    return column.cast(views[str(kind)]) if str(kind) in views else column


def arrow_part(arrow: Foreign, column: Foreign, name: str, saved: dict[str, Foreign]) -> Part:
    """`saved` is what pandas noted about the column. Parquet itself has no numbered categories."""
    is_category = (
        arrow.types.is_dictionary(column.type) or saved.get("pandas_type") == "categorical"
    )
    column = plain_column(arrow, column)
    if arrow.types.is_temporal(column.type) or str(saved.get("numpy_type")).startswith("period"):
        return unused_part(len(column), name, "dates")
    if arrow.types.is_nested(column.type):
        return nested_part(arrow, column, name)
    if is_number(arrow, column.type) and (not is_category or len(column.unique()) > MOST_TEXTS):
        return Part(column.to_numpy(), name)
    if column.null_count == len(column):
        return unused_part(len(column), name, "values")
    values = column.unique().drop_null()
    places = require("pyarrow.compute", "reading it").index_in(column, value_set=values)
    return text_part(places.to_numpy(), name, values[: MOST_TEXTS + 1].to_pylist())


def arrow_parts(arrow: Foreign, table: Foreign) -> list[Part]:
    """pandas saves an index last, but shows it first, as in a CSV file."""
    table.validate(full=True)
    notes = table.schema.pandas_metadata or {}
    saved = {note.get("field_name", note["name"]): note for note in notes.get("columns", [])}
    found = []
    for name, column in zip(table.column_names, table.columns):
        part = arrow_part(arrow, column, name, saved.get(name, {}))
        if name in notes.get("index_columns", []):
            part = part._replace(role="index", name="" if name.startswith("__index_") else name)
        found.append(part)
    return sorted(found, key=lambda part: part.role != "index")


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
        return [unused_part(len(array), name, "dates")]
    values, places = numpy.unique(array, return_inverse=True)
    return [text_part(places, name, values[: MOST_TEXTS + 1].tolist())]
