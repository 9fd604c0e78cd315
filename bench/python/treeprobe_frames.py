"""The columns of pandas, polars and Arrow, by their values and not by how they are kept."""

from __future__ import annotations

from treeprobe_numpy import as_chunk, part_of_array
from treeprobe_part import CHUNK, NAN, Part, is_a, loaded
from treeprobe_scalars import MISSING_HASH, TEXT, as_number, name_of_key, part_of_items
from treeprobe_values import Walk

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterator

    from treeprobe_part import Foreign
    from treeprobe_values import Parts

NUMPY_NAMES = {"boolean": "bool", "double": "float64", "float": "float32", "halffloat": "float16"}
NUMBER_PREFIXES = ("bool", "int", "uint", "float")
TIME_PREFIXES = ("date", "timestamp", "duration")


def is_table(kind: type) -> bool:
    is_frame = is_a(kind, "pandas", "DataFrame") or is_a(kind, "polars", "DataFrame")
    return is_frame or is_a(kind, "pyarrow", "Table", "RecordBatch")


def is_column(kind: type) -> bool:
    is_series = is_a(kind, "pandas", "Series", "Index", "ExtensionArray")
    return is_series or is_a(kind, "polars", "Series") or is_arrow_column(kind)


def is_arrow_column(kind: type) -> bool:
    return is_a(kind, "pyarrow", "Array", "ChunkedArray")


def column_names(table: Foreign) -> list[Foreign]:
    return list(
        table.schema.names
        if is_a(type(table), "pyarrow", "Table", "RecordBatch")
        else table.columns
    )


def column_at(table: Foreign, index: int) -> Foreign:
    if is_a(type(table), "pandas", "DataFrame"):
        return table.iloc[:, index]
    return (
        table.to_series(index) if is_a(type(table), "polars", "DataFrame") else table.column(index)
    )


def named_columns(
    table: Foreign, name_of: Callable[[Foreign], str]
) -> Iterator[tuple[str, Foreign]]:
    """Two columns may have one name, and two parts may not."""
    seen: dict[str, int] = {}
    for index, name in enumerate(map(name_of, column_names(table))):
        seen[name] = seen.get(name, 0) + 1
        yield name if seen[name] == 1 else f"{name} #{seen[name]}", column_at(table, index)


def part_of_names(path: str, table: Foreign) -> Part:
    names = [name_of_key(name) for name in column_names(table)]
    return part_of_items(path, TEXT, [len(names)], lambda: names)


def slices(column: Foreign) -> Iterator[Foreign]:
    return (column[start : start + CHUNK] for start in range(0, len(column), CHUNK))


def numbers_of(path: str, name: str, column: Foreign, read: Callable[[Foreign], Foreign]) -> Part:
    return Part(path, "numbers", name, [len(column)], lambda: map(read, slices(column)))


def decoded(categories: Part, codes: Foreign) -> Part:
    """The code of a missing value is -1, which picks the last."""
    numpy, is_text = loaded("numpy"), categories.kind == "texts"

    def chunks() -> Iterator[Foreign]:
        if is_text:
            values = numpy.frombuffer(b"".join([*categories.chunks(), MISSING_HASH]), "uint64")
            return (values[piece].tobytes() for piece in slices(codes))
        missing = [[NAN]] if len(codes) and codes.min() < 0 else []
        values = numpy.concatenate([*categories.chunks(), *missing] or [[]])
        return (values[piece] for piece in slices(codes))

    return Part(categories.path, categories.kind, categories.type_name, [len(codes)], chunks)


def read_nullable(piece: Foreign) -> Foreign:
    """Integers do not go through float64, which would round the large ones."""
    if piece.dtype.kind == "f":
        return piece.to_numpy(dtype="float64", na_value=NAN)
    if piece.isna().any():
        return list(map(as_number, piece.tolist()))
    return piece.to_numpy(dtype="uint64" if piece.dtype.kind == "u" else "int64")


def as_list(piece: Foreign) -> Foreign:
    return piece.to_pylist() if is_arrow_column(type(piece)) else piece.to_list()


def read_typed(piece: Foreign) -> Foreign:
    """For numbers and times of polars or Arrow, which do not need NumPy."""
    if not loaded("numpy"):
        return list(map(as_number, as_list(piece)))
    if is_arrow_column(type(piece)):
        return read_arrow(piece)
    if piece.null_count() and not piece.dtype.is_temporal() and not piece.dtype.is_float():
        return list(map(as_number, as_list(piece)))
    return as_chunk(piece.to_numpy())


def read_arrow(piece: Foreign) -> Foreign:
    """From the buffers, since Arrow's own way to NumPy imports pandas."""
    numpy, arrow, name = loaded("numpy"), loaded("pyarrow"), str(piece.type)
    array = arrow.concat_arrays(getattr(piece, "chunks", [piece]))
    is_time = name.startswith(TIME_PREFIXES)
    if name == "bool" or (array.null_count and "int" in name):
        return list(map(as_number, array.to_pylist()))
    dtype = f"int{piece.type.bit_width}" if is_time else NUMPY_NAMES.get(name, name)
    valid, data = array.buffers()
    values = numpy.frombuffer(data, dtype, len(array))
    if is_time:
        unit = getattr(piece.type, "unit", "D" if name.startswith("date32") else "ms")
        values = as_chunk(values.astype("int64").view(f"m8[{unit}]"))
    if not array.null_count:
        return values
    is_valid = numpy.unpackbits(numpy.frombuffer(valid, "uint8"), bitorder="little")
    return numpy.where(is_valid[: len(array)], values, NAN)


class TableWalk(Walk):
    def other(self, path: str, value: Foreign) -> Parts:
        kind = type(value)
        if is_table(kind):
            yield part_of_names(f"{path}.columns", value)
        elif not is_column(kind):
            yield from super().other(path, value)
        if is_a(kind, "pandas", "DataFrame", "Series"):
            yield from self.column(f"{path}.index", value.index)
        if is_table(kind):
            for name, column in named_columns(value, lambda name: f"[{name_of_key(name)}]"):
                yield from self.value(path + name, getattr(column, "array", column))
        elif is_column(kind):
            yield from self.column(path, value)

    def column(self, path: str, column: Foreign) -> Parts:
        kind = type(column)
        if is_a(kind, "pandas", "MultiIndex"):
            for index, (level, codes) in enumerate(zip(column.levels, column.codes)):
                yield from self.coded(f"{path}[{index}]", level, codes)
        elif is_a(kind, "pandas", "RangeIndex"):
            yield numbers_of(path, "int64", column, lambda piece: piece.to_numpy())
        elif is_a(kind, "pandas", "Series", "Index", "ExtensionArray"):
            yield from self.pandas_array(path, getattr(column, "array", column))
        else:
            yield from self.typed_column(path, column)

    def coded(self, path: str, categories: Foreign, codes: Foreign) -> Parts:
        parts = list(self.column(path, categories))
        if len(parts) == 1 and parts[0].shape == [len(categories)]:
            yield decoded(parts[0], codes)
            return
        values = [*categories, None]
        yield from self.items(path, [len(codes)], lambda: (values[code] for code in codes))

    def pandas_array(self, path: str, array: Foreign) -> Parts:
        kind, dtype = type(array), array.dtype
        if is_a(kind, "pandas", "Categorical"):
            yield from self.coded(path, array.categories, array.codes)
        elif is_a(kind, "pandas", "ArrowExtensionArray"):
            yield from self.typed_column(path, array.__arrow_array__())
        elif is_a(kind, "pandas", "DatetimeArray", "TimedeltaArray"):
            part = part_of_array(path, array.asi8.view(dtype.base))
            part.type_name = str(dtype)
            yield part
        elif is_a(kind, "pandas", "NumpyExtensionArray", "PandasArray"):
            yield from self.array(path, loaded("numpy").asarray(array))
        elif dtype.kind in "biuf":
            name = getattr(dtype, "numpy_dtype", None) or getattr(dtype, "subtype", dtype)
            yield numbers_of(path, str(name), array, read_nullable)
        else:
            yield from self.items(path, [len(array)], lambda: array)

    def typed_column(self, path: str, column: Foreign) -> Parts:
        def items() -> Iterator[Foreign]:
            return (item for piece in slices(column) for item in as_list(piece))

        name = str(column.type if is_arrow_column(type(column)) else column.dtype).lower()
        name = NUMPY_NAMES.get(name, name).partition("(")[0]
        if name.startswith(NUMBER_PREFIXES + TIME_PREFIXES):
            yield numbers_of(path, name, column, read_typed)
        elif name in ("string", "large_string", "utf8", "categorical", "enum"):
            yield part_of_items(path, TEXT, [len(column)], items)
        else:
            yield from self.items(path, [len(column)], items)
