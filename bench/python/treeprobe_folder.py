"""A folder of parts is one table in several files, as Spark, Hive, Dask and pandas write it."""

from __future__ import annotations

import io
import re
import shutil
from collections import Counter
from pathlib import Path
from typing import BinaryIO, NamedTuple

from treeprobe_arrays import Foreign, require
from treeprobe_failure import BadInput
from treeprobe_unpack import is_hidden, open_compressed, some_of

# The names are those of pyarrow.dataset.
TYPED_STARTS = {b"PAR1": "parquet", b"ORC": "orc", b"ARROW1": "ipc"}
TYPED_ENDINGS = {".parquet": "parquet", ".orc": "orc"}
COMPRESSED_ENDINGS = {".gz": "gzip", ".bz2": "bzip2", ".xz": "xz", ".zst": "zstd"}

# These keep the files of deleted rows, and only a log tells which files count.
LOGS = {"_delta_log": "a Delta Lake", ".hoodie": "a Hudi", "metadata/*.metadata.json": "an Iceberg"}

PART_NAME = re.compile(r"(part|data|chunk)[-_.]?\d|\d+(_\d+|\.part)")


class Folder(NamedTuple):
    path: Path
    files: list[Path]
    typed_format: str | None
    remarks: list[str]


def typed_format_of(path: Path) -> str | None:
    with path.open("rb") as file:
        start = file.read(1024)
    is_binary = b"\0" in start
    starts = [name for magic, name in TYPED_STARTS.items() if is_binary and start.startswith(magic)]
    return starts[0] if starts else TYPED_ENDINGS.get(path.suffix)


def natural_order(path: Path) -> str:
    """Puts part.9 before part.10."""
    return re.sub(r"\d+", lambda digits: digits[0].zfill(20), path.as_posix())


def list_folder(path: Path) -> Folder:
    for pattern, name in LOGS.items():
        if any(path.glob(pattern)):
            raise BadInput(
                f"it is {name} table. Load it with its own library, and save it as Parquet"
            )
    found = [file for file in path.rglob("*") if not is_hidden(file.relative_to(path).as_posix())]
    files = [file for file in found if file.is_file() and file.stat().st_size]
    if not files:
        raise BadInput("it is a folder with no table in it")
    formats = {file: typed_format_of(file) for file in sorted(files, key=natural_order)}
    counts = Counter(filter(None, formats.values())).most_common(1)
    chosen = counts[0][0] if counts else None
    parts = [file for file in formats if formats[file] == chosen]
    others = [file.name for file in formats if formats[file] != chosen]
    remarks = [f"read from {len(parts)} file{'s' * (len(parts) > 1)}"]
    if others:
        remarks.append(f"left out as files of another format: {some_of(others)}")
    return Folder(path, parts, chosen, remarks)


def several_tables(folder: Folder) -> BadInput:
    names = some_of([file.name for file in folder.files])
    return BadInput(f"its files are not the parts of one table ({names}); give one of them")


def partition_keys(folder: Folder) -> set[str]:
    """A subfolder called year=2024 gives "year"."""
    names = {name for file in folder.files for name in file.parent.relative_to(folder.path).parts}
    return {name.partition("=")[0] for name in names if "=" in name}


def read_typed(arrow: Foreign, folder: Folder) -> Foreign:
    """A dataset would take the columns of its first file alone, and put the partitions last."""
    datasets = require("pyarrow.dataset", "reading a folder")
    paths = [file.as_posix() for file in folder.files]
    options = {"format": folder.typed_format}
    # Polars keeps the columns of its partitions in the files as well.
    if partition_keys(folder) - set(datasets.dataset(paths[0], **options).schema.names):
        options.update(partitioning="hive", partition_base_dir=folder.path.as_posix())
    found = datasets.dataset(paths, **options)
    schemas = [fragment.physical_schema for fragment in found.get_fragments()]
    if any(set(schema.names) != set(schemas[0].names) for schema in schemas):
        raise several_tables(folder)
    schema = arrow.unify_schemas([found.schema, *schemas], promote_options="permissive")
    saved = [note.get("field_name") for note in (schema.pandas_metadata or {}).get("columns", [])]
    order = [name for name in saved or schemas[0].names if name in schema.names]
    names = [name for name in schema.names if name not in order] + order
    return datasets.dataset(paths, schema=schema, **options).to_table(columns=names)


def open_text(path: Path, file: BinaryIO) -> Foreign:
    packing = COMPRESSED_ENDINGS.get(path.suffix)
    return io.BufferedReader(open_compressed(file, packing)) if packing else file


def first_line(path: Path) -> bytes:
    with path.open("rb") as file:
        return bytes(open_text(path, file).readline(1 << 24).rstrip())


def join_text(folder: Folder, out: BinaryIO) -> None:
    """A first line that all the parts have is their header."""
    if partition_keys(folder):
        raise BadInput(
            "it is text in partitions, whose columns are only in the names of folders. Save it as "
            "Parquet, or without partitions"
        )
    first_lines = [line for line in map(first_line, folder.files) if line]
    has_header = len(set(first_lines)) == 1 and not first_lines[0].startswith(b"{")
    are_numbered = all(PART_NAME.match(file.name) for file in folder.files)
    if not has_header and not are_numbered and len(folder.files) > 1:
        raise several_tables(folder)
    for path in folder.files:
        with path.open("rb") as file:
            text = open_text(path, file)
            if has_header and out.tell():
                text.readline()
            shutil.copyfileobj(text, out)
        if out.tell():
            out.write(b"\n")
