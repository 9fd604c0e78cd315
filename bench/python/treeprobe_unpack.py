"""Takes the table out of a compressed file, an archive or a workbook.

Each function writes the bytes of a file, which the C code then reads as if it had been given that.
It gives its remarks.
"""

from __future__ import annotations

import csv
import io
import shutil
import tarfile
import zipfile
from typing import BinaryIO

from treeprobe_arrays import Foreign, require
from treeprobe_failure import BadInput

# A member of a zip archive that shows it to be something else.
OTHER_ZIPS = {
    "xl/workbook.bin": "a binary Excel workbook (.xlsb)",
    "content.xml": "an OpenDocument file (.ods)",
    "word/document.xml": "a Word document",
}


def is_hidden(path: str) -> bool:
    """Such as _SUCCESS, .part-0.crc and __MACOSX. A partition may be called _year=2024."""
    names = [name for name in path.split("/") if name not in (".", "..")]
    return any(name.startswith((".", "_")) and "=" not in name for name in names)


def some_of(names: list[str]) -> str:
    return ", ".join(names[:4] + ["..."] * (len(names) > 4))


def only_member(names: list[str]) -> str:
    shown = [name for name in names if not is_hidden(name)] or names
    if not shown:
        raise BadInput("it is an archive with no file in it")
    if len(shown) > 1:
        raise BadInput(
            f"it is an archive of {len(shown)} files ({some_of(shown)}). Unpack it, and give the "
            "table or its folder"
        )
    return shown[0]


def cell_text(value: object) -> object:
    """With an exponent, 1.234 cannot be taken for a number of thousands."""
    return f"{value:.16e}" if isinstance(value, float) else value


def unpack_workbook(file: BinaryIO, out: BinaryIO) -> list[str]:
    """A sheet has titles, totals and hand-typed cells, so the rules for text apply to it."""
    openpyxl = require("openpyxl", "reading an Excel workbook")
    book = openpyxl.load_workbook(file, read_only=True, data_only=True)
    for sheet in book.worksheets:
        sheet.reset_dimensions()  # some programs state them wrongly
        rows = list(sheet.values) if sheet.sheet_state == "visible" else []
        width = max(map(len, rows), default=0)
        if width < 2:
            continue
        text = io.TextIOWrapper(out, encoding="utf-8", newline="")
        padded = ([*map(cell_text, row), *[None] * (width - len(row))] for row in rows)
        csv.writer(text, delimiter="\t").writerows(padded)
        text.detach()
        count = len(book.worksheets)
        return [f'read from the sheet "{sheet.title}", of {count} sheets'] if count > 1 else []
    raise BadInput("it is a workbook, and none of its sheets has two columns")


def unpack_zip(file: BinaryIO, out: BinaryIO) -> list[str]:
    archive = zipfile.ZipFile(file)
    names = [member.filename for member in archive.infolist() if not member.is_dir()]
    if "xl/workbook.xml" in names:
        return unpack_workbook(file, out)
    for name in OTHER_ZIPS.keys() & names:
        raise BadInput(f"it is {OTHER_ZIPS[name]}; save the table as CSV or as .xlsx")
    shutil.copyfileobj(archive.open(only_member(names)), out)
    return []


def unpack_tar(file: BinaryIO, out: BinaryIO) -> list[str]:
    with tarfile.open(fileobj=file) as archive:
        name = only_member([member.name for member in archive if member.isfile()])
        member: Foreign = archive.extractfile(name)
        shutil.copyfileobj(member, out)
    return []


def open_compressed(file: BinaryIO, file_format: str) -> Foreign:
    purpose = f"reading a {file_format} file"
    modules = {"gzip": "gzip", "bzip2": "bz2", "xz": "lzma"}
    if file_format in modules:
        return require(modules[file_format], purpose).open(file)
    return require("pyarrow", purpose).CompressedInputStream(file, file_format)


def unpack(file: BinaryIO, file_format: str, out: BinaryIO) -> list[str]:
    if file_format == "zip":
        return unpack_zip(file, out)
    if file_format == "tar":
        return unpack_tar(file, out)
    shutil.copyfileobj(open_compressed(file, file_format), out)
    return []
