"""Reads a part once, and keeps what a recording holds of it: a digest, its range and some rows."""

from __future__ import annotations

from treeprobe_part import NAN, Part, loaded, opaque, printable

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import BinaryIO

    from treeprobe_part import Foreign

BLOCKS = 1024
FEW_ROWS = 100  # of a chunk. More are picked faster by NumPy than by a loop.
INFINITY = float("inf")
LARGEST_EXACT = 2**53  # a float64 holds every integer up to it
LARGEST_FLOAT = 2**1023


class Rows:
    """Those of a part that are stored. Single values stand in for rows that are too long."""

    def __init__(self, part: Part, room: int) -> None:
        width = part.count // part.shape[0] if part.count > room else 1
        self.width = width if width <= room else 1
        self.total = part.count // self.width
        self.kept = min(self.total, room // self.width)

    def between(self, start: int, end: int) -> range:
        """The kept rows that have a value at these places."""
        first, after = start // self.width, -(-end // self.width)
        return range(-(-first * self.kept // self.total), -(-after * self.kept // self.total))

    def start_of(self, kept_row: Foreign) -> Foreign:
        whole, rest = divmod(self.total, self.kept)  # so that NumPy's integers do not overflow
        return (kept_row * whole + kept_row * rest // self.kept) * self.width


class Summary:
    def __init__(self, part: Part, room: int, file: BinaryIO) -> None:
        import hashlib

        self.part, self.file, self.offset = part, file, file.tell()
        self.rows = Rows(part, room)
        self.is_whole = part.count <= room
        self.digest, self.large_integers = hashlib.sha256(), hashlib.sha256()
        self.seen = self.nans = 0
        self.low, self.high = INFINITY, -INFINITY
        self.block_size = -(-part.count // BLOCKS)
        self.sums = [0.0] * BLOCKS
        self.first_row: list[float] = []

    def store_some(self, data: memoryview) -> None:
        start, rows, numpy = self.seen, self.rows, loaded("numpy")
        kept = rows.between(start, start + len(data) // 8)
        if numpy and len(kept) > FEW_ROWS:
            starts = rows.start_of(numpy.arange(kept.start, kept.stop, dtype="int64")) - start
            places = (starts[:, None] + numpy.arange(rows.width)).reshape(-1)
            values = numpy.frombuffer(data, "uint64")
            self.file.write(values[places[(places >= 0) & (places < len(values))]].tobytes())
            return
        for row in kept:
            place = rows.start_of(row) - start
            self.file.write(data[8 * max(place, 0) : 8 * (place + rows.width)])

    def add_bytes(self, values: Foreign) -> None:
        data = memoryview(values).cast("B")
        self.digest.update(data)
        if self.is_whole:
            self.file.write(data)
        else:
            self.store_some(data)
        self.seen += len(data) // 8

    def add_hashes(self, hashes: bytes) -> None:
        self.nans += memoryview(hashes).cast("Q").tolist().count(0)
        self.add_bytes(hashes)

    def add_to_sums(self, values: Foreign, add_up: Foreign) -> None:
        size, start = self.block_size, self.seen
        for block in range(start // size, (start + len(values) - 1) // size + 1):
            place = block * size - start
            self.sums[block] += float(add_up(values[max(place, 0) : place + size]))

    def add_range(self, low: float, high: float) -> None:
        self.low, self.high = min(self.low, float(low)), max(self.high, float(high))

    def note_large(self, integers: Foreign) -> None:
        self.large_integers.update("".join(f"{each:x} " for each in integers).encode())

    def add_list(self, numbers: list[float]) -> None:
        from array import array

        large = [each for each in numbers if type(each) is int and abs(each) > LARGEST_EXACT]
        if large:
            self.note_large(large)
            numbers = [
                max(-LARGEST_FLOAT, min(each, LARGEST_FLOAT)) if type(each) is int else each
                for each in numbers
            ]
        # Zero and NaN each have several forms, and the digest needs one.
        values = array("d", [each + 0.0 if each == each else NAN for each in numbers])
        finite = [each for each in values if -INFINITY < each < INFINITY]
        if finite:
            self.add_range(min(finite), max(finite))
        if len(finite) < len(values):
            self.nans += sum(each != each for each in values)
        if not self.is_whole:
            self.add_to_sums([each if abs(each) < INFINITY else 0 for each in values], sum)
        self.add_bytes(values)

    def read_array(self, numbers: Foreign) -> tuple[Foreign, Foreign]:
        """Gives its values as they are stored, and with zeros for those that are not finite."""
        numpy = loaded("numpy")
        values = finite = summed = numpy.add(numbers, 0.0, dtype="float64", casting="unsafe")
        is_finite = numpy.isfinite(values)
        if not is_finite.all():
            is_nan = numpy.isnan(values)
            values[is_nan] = NAN
            self.nans += int(is_nan.sum())
            finite, summed = values[is_finite], numpy.where(is_finite, values, 0.0)
        if len(finite):
            self.add_range(finite.min(), finite.max())
        if numbers.dtype.kind in "iu" and max(-self.low, self.high) >= LARGEST_EXACT:
            near = numbers[abs(values) >= LARGEST_EXACT].tolist()
            self.note_large(each for each in near if abs(each) > LARGEST_EXACT)
        return values, summed

    def add_array(self, numbers: Foreign) -> None:
        values, summed = self.read_array(numbers)
        if not self.is_whole:
            self.add_to_sums(summed, loaded("numpy").sum)
        self.add_bytes(values)

    def add_nonzeros(self) -> None:
        """For a matrix that is too large to go through with its zeros."""
        numpy, rows, count = loaded("numpy"), self.rows, 0
        starts = rows.start_of(numpy.arange(rows.kept, dtype="int64"))
        stored, sums = numpy.zeros((rows.kept, rows.width)), numpy.zeros(BLOCKS)
        for places, numbers in self.part.chunks():
            values, summed = self.read_array(numbers)
            self.digest.update(numpy.stack([places, values.view("int64")], axis=1).tobytes())
            sums += numpy.bincount((places // self.block_size).astype("intp"), summed, BLOCKS)
            row = numpy.searchsorted(starts, places, side="right") - 1
            column = places - starts[row]
            is_kept = column < rows.width
            stored[row[is_kept], column[is_kept]] = values[is_kept]
            count += len(values)
        if count < self.part.count:
            self.add_range(0, 0)
        self.file.write(stored.data)
        self.sums, self.seen = sums.tolist(), self.part.count

    def add_chunks(self) -> None:
        width = self.part.shape[-1] if len(self.part.shape) == 2 else 0
        for chunk in filter(len, self.part.chunks()):
            if self.part.kind == "texts":
                self.add_hashes(chunk)
                continue
            self.first_row = self.first_row or list(chunk[:width])
            if isinstance(chunk, list):
                self.add_list(chunk)
            else:
                self.add_array(chunk)

    def looks_like_probabilities(self) -> bool:
        shape = self.part.shape
        if "float" not in self.part.type_name.lower() or self.part.count < 2:
            return False
        adds_up = len(shape) == 2 and (shape[1] == 1 or abs(sum(self.first_row) - 1) < 1e-3)
        return 0 <= self.low <= self.high <= 1 and bool(len(shape) == 1 or adds_up)

    def finish(self) -> dict[str, object]:
        from array import array

        if self.seen != self.part.count:
            raise ValueError("it changed while it was read")
        self.digest.update(self.large_integers.digest())
        keys: dict[str, object] = {"shape": self.part.shape, "count": self.part.count}
        keys.update(digest=self.digest.hexdigest()[:32], nans=self.nans, offset=self.offset)
        keys["stored"] = self.rows.kept * self.rows.width
        if self.low <= self.high:
            keys.update(low=self.low, high=self.high)
        if self.looks_like_probabilities():
            keys["is_probability"] = True
        if self.part.kind == "numbers" and not self.is_whole:
            keys["block_sums"] = self.file.tell()
            self.file.write(array("d", self.sums).tobytes())
        return keys


def summarize(part: Part, room: int, file: BinaryIO) -> dict[str, object]:
    summary = Summary(part, room, file)
    read = summary.add_nonzeros if part.is_sparse else summary.add_chunks
    if loaded("numpy"):
        read = loaded("numpy").errstate(all="ignore")(read)
    read()
    return summary.finish()


def write(part: Part, room: int, file: BinaryIO) -> dict[str, object]:
    """Puts at most `room` of its values into the file, and gives its keys for the event."""
    keys: dict[str, object] = {}
    try:
        if part.kind != "opaque":
            keys = summarize(part, room, file)
    except Exception as problem:
        part = opaque(part.path, part.type_name, f"reading it raised {type(problem).__name__}")
    names = {"path": printable(part.path), "kind": part.kind, "type": printable(part.type_name)}
    return {**names, **keys, **part.notes}
