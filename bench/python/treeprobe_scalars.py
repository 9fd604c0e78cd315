"""Single values, in a form that is the same in every version of Python and of its libraries."""

from __future__ import annotations

from treeprobe_part import CHUNK, NAN, Part, is_a, loaded, printable

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable, Iterator, Sequence

    from treeprobe_part import Foreign

    Items = Callable[[], Iterable[Foreign]]

MISSING, TEXT, NUMBERS = "NoneType", "str", ("bool", "int64", "float64", "float32", "float16")
TIMES = ("datetime", "timedelta")
MISSING_HASH = bytes(8)
SHORT_TEXT = 80

# The first row that fits a class gives the type that a recording has for it.
TYPES = (
    (MISSING, "builtins", "NoneType"),
    (MISSING, "pandas", "NAType", "NaTType"),
    (TEXT, "enum", "Enum"),
    (TEXT, "builtins", "str", "bytes", "bytearray"),
    (TEXT, "pathlib", "PurePath"),
    (TEXT, "uuid", "UUID"),
    (TEXT, "datetime", "time"),
    (TEXT, "pandas", "Period", "Interval"),
    ("datetime", "datetime", "date"),
    ("datetime", "numpy", "datetime64"),
    ("timedelta", "datetime", "timedelta"),
    ("timedelta", "numpy", "timedelta64"),
    ("bool", "builtins", "bool"),
    ("bool", "numpy", "bool", "bool_"),
    ("int64", "builtins", "int"),
    ("int64", "numpy", "integer"),
    ("float16", "numpy", "float16"),
    ("float32", "numpy", "float32"),
    ("float64", "builtins", "float"),
    ("float64", "numpy", "floating"),
    ("float64", "decimal", "Decimal"),
    ("float64", "fractions", "Fraction"),
)
TICKS_PER_SECOND = {"s": 1, "ms": 10**3, "us": 10**6, "ns": 10**9, "ps": 10**12}

known_types: dict[type, str] = {}


def type_of(kind: type) -> str:
    """Empty for a class whose objects are not single values."""
    if kind not in known_types:
        known_types[kind] = next((name for name, *row in TYPES if is_a(kind, *row)), "")
    return known_types[kind]


def seconds_of_array(times: Foreign) -> Foreign:
    """Whole seconds are split off first, so that every unit gives the same bits."""
    numpy = loaded("numpy")
    if numpy.datetime_data(times.dtype)[0] not in TICKS_PER_SECOND:
        times = times.astype(times.dtype.kind + "8[s]")
    unit, step = numpy.datetime_data(times.dtype)
    whole, rest = numpy.divmod(times.astype("int64") * step, TICKS_PER_SECOND[unit])
    return numpy.where(numpy.isnat(times), NAN, whole + rest / TICKS_PER_SECOND[unit])


def seconds_of(time: Foreign) -> float:
    """A time without a zone counts as UTC, as it does in NumPy."""
    if is_a(type(time), "numpy", "generic"):
        return float(seconds_of_array(loaded("numpy").array([time]))[0])
    module = loaded("datetime")
    if isinstance(time, module.datetime):
        time -= module.datetime(1970, 1, 1, tzinfo=time.tzinfo and module.timezone.utc)
    elif isinstance(time, module.date):
        time -= module.date(1970, 1, 1)
    nanoseconds = time.microseconds * 1000 + getattr(time, "nanoseconds", 0)
    return float(time.days * 86400 + time.seconds + nanoseconds / 10**9)


def as_number(value: Foreign) -> float:
    name = type_of(type(value))
    if name == MISSING:
        return NAN
    if name in TIMES:
        return seconds_of(value)
    return int(value) if name in ("bool", "int64") else float(value)


def as_text(value: Foreign) -> str | bytes | None:
    """None if it is missing, which a table may also write as NaN."""
    name = type_of(type(value))
    if name != TEXT:
        number = as_number(value)
        if number != number:
            return None
        return str(bool(number) if name == "bool" else number)
    if is_a(type(value), "enum", "Enum"):
        return str(value.name)
    return value if isinstance(value, (str, bytes, bytearray)) else str(value)  # type: ignore[return-value]


def hashes_of(values: Iterable[Foreign]) -> bytes:
    from hashlib import blake2b

    def hash_of(value: Foreign) -> bytes:
        text = value if type(value) is str else as_text(value)
        if text is None:
            return MISSING_HASH
        digest = blake2b(digest_size=8)
        for start in range(0, len(text), CHUNK):
            piece = text[start : start + CHUNK]
            digest.update(piece.encode(errors="surrogatepass") if isinstance(piece, str) else piece)
        return digest.digest()

    return b"".join(map(hash_of, values))


def in_chunks(items: Iterable[Foreign]) -> Iterator[list[Foreign]]:
    from itertools import islice

    rest = iter(items)
    return iter(lambda: list(islice(rest, CHUNK)), [])


def common_type(kinds: Iterable[type]) -> str:
    """Empty unless all are single values. Values of several sorts are compared as texts."""
    names = set(map(type_of, kinds)) - {MISSING}
    if "" in names:
        return ""
    if names <= set(NUMBERS):
        return max(names, key=NUMBERS.index, default="float64")
    names.discard("float64")  # NaN stands for a missing value of any type
    return names.pop() if len(names) == 1 else TEXT


def part_of_items(path: str, type_name: str, shape: Sequence[int], items: Items) -> Part:
    def numbers() -> Iterator[list[float]]:
        for chunk in in_chunks(items()):
            yield chunk if set(map(type, chunk)) <= {float, int} else list(map(as_number, chunk))

    if type_name == TEXT:
        return Part(path, "texts", TEXT, shape, lambda: map(hashes_of, in_chunks(items())))
    return Part(path, "numbers", type_name, shape, numbers)


def part_of_scalar(path: str, value: Foreign) -> Part:
    name = type_of(type(value))
    part = part_of_items(path, TEXT if name == MISSING else name, [], lambda: [value])
    part.type_name = name
    text = "None" if name == MISSING else as_text(value)
    if part.kind == "texts" and isinstance(text, str) and len(text) <= SHORT_TEXT:
        part.notes["text"] = printable(text)
    return part


def name_of_key(key: Foreign) -> str:
    """Like repr, which NumPy 2 changed, and which may hold an address."""
    if isinstance(key, tuple):
        return "(" + ", ".join(map(name_of_key, key)) + ")"
    if isinstance(key, frozenset):
        return "{" + ", ".join(sorted(map(name_of_key, key))) + "}"
    name = type_of(type(key))
    if not name:
        return f"<{key.__name__ if isinstance(key, type) else type(key).__name__}>"
    text = as_text(key)
    return repr(str(text)) if name == TEXT else str(text)
