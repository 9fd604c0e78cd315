"""Takes any value apart. It changes nothing, and leaves an iterator as it is."""

from __future__ import annotations

from treeprobe_numpy import PLAIN_KINDS, part_of_array, part_of_sparse, pieces_of, without_subclass
from treeprobe_part import Part, is_a, loaded, name_of_type, opaque
from treeprobe_scalars import (
    NUMBERS,
    TEXT,
    common_type,
    name_of_key,
    part_of_items,
    part_of_scalar,
    type_of,
)

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterator, Sequence

    from treeprobe_part import Foreign
    from treeprobe_scalars import Items

    Parts = Iterator[Part]

FEW = 100  # a container with more items is read by column, as a table is
DEEPEST = 30


def is_sequence(kind: type) -> bool:
    is_plain = issubclass(kind, (list, tuple, range))
    return is_plain or is_a(kind, "collections", "deque") or is_a(kind, "array", "array")


def is_mapping(kind: type) -> bool:
    is_plain = is_a(kind, "builtins", "dict", "mappingproxy")
    return is_plain or is_a(kind, "collections", "UserDict", "ChainMap")


def is_array(kind: type) -> bool:
    return is_a(kind, "numpy", "ndarray")


def is_sparse(kind: type) -> bool:
    return is_a(kind, "scipy", "spmatrix", "sparray", "_spbase")


def field_names(kind: type) -> list[str]:
    """Of a named tuple, or of a class that dataclasses, attrs or pydantic made."""
    if issubclass(kind, tuple):
        return list(getattr(kind, "_fields", ()))
    if hasattr(kind, "__dataclass_fields__"):
        return [each.name for each in loaded("dataclasses").fields(kind) if each.compare]
    if is_a(kind, "pydantic", "BaseModel"):
        return list(getattr(kind, "model_fields", None) or vars(kind)["__fields__"])
    return [each.name for each in getattr(kind, "__attrs_attrs__", ())]


def sort_key(value: Foreign) -> tuple[int, Foreign]:
    is_number = type_of(type(value)) in NUMBERS and value == value
    return (0, value) if is_number else (1, name_of_key(value))


def picked(items: Items, pick: Callable[[Foreign, Foreign], Foreign], key: Foreign) -> Items:
    return lambda: (pick(item, key) for item in items())


def item_at(container: Foreign, key: Foreign) -> Foreign:
    return container[key]


class Walk:
    """A subclass adds the values that it knows to `other`."""

    def __init__(self) -> None:
        self.open: list[int] = []  # the containers that the present value is in

    def value(self, path: str, value: Foreign) -> Parts:
        kind = type(value)
        if id(value) in self.open or len(self.open) > DEEPEST:
            yield opaque(path, name_of_type(kind), "it holds itself, or is nested too deeply")
            return
        self.open.append(id(value))
        try:
            yield from self.by_kind(path, value, kind)
        except Exception as problem:
            yield opaque(path, name_of_type(kind), f"reading it raised {type(problem).__name__}")
        finally:
            self.open.pop()

    def by_kind(self, path: str, value: Foreign, kind: type) -> Parts:
        if type_of(kind):
            yield part_of_scalar(path, value)
        elif issubclass(kind, complex):
            yield part_of_items(path, "complex128", [2], lambda: [value.real, value.imag])
        elif is_array(kind) or is_a(kind, "numpy", "generic"):
            yield from self.array(path, without_subclass(value))
        elif is_sparse(kind):
            yield part_of_sparse(path, value)
        elif field_names(kind):
            for name in field_names(kind):
                yield from self.value(f"{path}.{name}", getattr(value, name, None))
        elif is_sequence(kind) or is_a(kind, "builtins", "dict_values", "dict_items"):
            yield from self.items(path, [len(value)], lambda: value)
        elif is_a(kind, "builtins", "set", "frozenset", "dict_keys"):
            members = sorted(value, key=sort_key)
            yield from self.items(path, [len(members)], lambda: members)
        elif is_mapping(kind):
            yield from self.mapping(path, value)
        elif is_a(kind, "types", "SimpleNamespace") or is_a(kind, "argparse", "Namespace"):
            yield from self.mapping(path, vars(value))
        else:
            yield from self.other(path, value)

    def other(self, path: str, value: Foreign) -> Parts:
        kind = type(value)
        is_iterator = hasattr(kind, "__next__")
        reason = "reading an iterator would use it up" if is_iterator else "its type is not known"
        yield opaque(path, name_of_type(kind), reason)

    def array(self, path: str, array: Foreign) -> Parts:
        if array.dtype.names:
            for name in array.dtype.names:
                yield from self.array(f"{path}[{name!r}]", array[name])
        elif array.dtype.kind in PLAIN_KINDS:
            yield part_of_array(path, array)
        else:
            yield from self.items(
                path, array.shape, lambda: (item for piece in pieces_of(array) for item in piece)
            )

    def mapping(self, path: str, mapping: Foreign) -> Parts:
        """The order of the keys counts only where it does for ==."""
        if not mapping or is_a(type(mapping), "collections", "OrderedDict"):
            names = [name_of_key(key) for key in mapping]
            yield part_of_items(f"{path}.keys()", TEXT, [len(names)], lambda: names)
        keys = sorted(mapping, key=sort_key)
        if len(keys) <= FEW and len(set(map(name_of_key, keys))) == len(keys):
            for key in keys:
                yield from self.value(f"{path}[{name_of_key(key)}]", mapping[key])
            return
        yield part_of_items(
            f"{path}.sorted_keys", TEXT, [len(keys)], lambda: map(name_of_key, keys)
        )
        yield from self.items(f"{path}.values()", [len(keys)], lambda: map(mapping.get, keys))

    def items(self, path: str, shape: Sequence[int], items: Items) -> Parts:
        """`items` gives them anew each time, so that they need no list of their own."""
        kinds = set(map(type, items()))
        is_record = common_type(kinds) == TEXT and len(shape) == 1 and shape[0] <= FEW
        # As in (score, name). Within a text, a float's rounding would count as a change.
        is_record = is_record and any("float" in type_of(type(i)) and i == i for i in items())
        if common_type(kinds) and not is_record:
            yield part_of_items(path, common_type(kinds), shape, items)
            return
        count = sum(1 for _ in items())
        columns = self.columns(path, shape, items, kinds) if count > FEW else None
        if columns and len(shape) + path.count("[:]") < DEEPEST:
            yield from columns
            return
        for index, item in enumerate(items()):
            yield from self.value(f"{path}[{index}]", item)

    def columns(
        self, path: str, shape: Sequence[int], items: Items, kinds: set[type]
    ) -> Parts | None:
        """None unless the items are alike."""
        first = next(iter(items()))
        if len(kinds) == 1 and field_names(type(first)):
            fields = {f".{name}": picked(items, getattr, name) for name in field_names(type(first))}
        elif all(map(is_mapping, kinds)) and 0 < len(first) <= FEW:
            if any(item.keys() != first.keys() for item in items()):
                return None
            keys = sorted(first, key=sort_key)
            fields = {f"[{name_of_key(key)}]": picked(items, item_at, key) for key in keys}
        elif all(map(is_array, kinds)):
            return self.arrays(path, shape, items)
        elif all(map(is_sequence, kinds)):
            return self.rows(path, shape, items)
        else:
            return None
        return (
            part
            for name, column in fields.items()
            for part in self.items(f"{path}[:]{name}", shape, column)
        )

    def arrays(self, path: str, shape: Sequence[int], items: Items) -> Parts | None:
        first = next(iter(items()))
        if first.dtype.kind not in PLAIN_KINDS or any(
            item.dtype != first.dtype for item in items()
        ):
            return None

        def chunks() -> Iterator[Foreign]:
            return (chunk for item in items() for chunk in part_of_array("", item).chunks())

        one = part_of_array(path, first)
        if all(item.shape == first.shape for item in items()):
            return iter([Part(path, one.kind, one.type_name, [*shape, *one.shape], chunks)])
        count = sum(part_of_array("", item).count for item in items())
        sizes = part_of_items(f"{path}[:].size", "int64", shape, picked(items, getattr, "size"))
        return iter([sizes, Part(f"{path}[:]", one.kind, one.type_name, [count], chunks)])

    def rows(self, path: str, shape: Sequence[int], items: Items) -> Parts:
        def cells() -> Iterator[Foreign]:
            return (cell for row in items() for cell in row)

        lengths = set(map(len, items()))
        if len(lengths) > 1:
            yield part_of_items(f"{path}[:].size", "int64", shape, lambda: map(len, items()))
            yield from self.items(f"{path}[:]", [sum(map(len, items()))], cells)
        elif max(lengths) > FEW or len(set(map(type, cells()))) <= 1:
            yield from self.items(path, [*shape, max(lengths)], cells)
        else:
            for index in range(max(lengths)):
                yield from self.items(f"{path}[:][{index}]", shape, picked(items, item_at, index))
