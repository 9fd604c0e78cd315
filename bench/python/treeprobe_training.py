"""Keeps a few rows of each model's training input, so that the model can be asked about them."""

from __future__ import annotations

from _weakref import ref

import treeprobe_hooks
from treeprobe_look import TABLES
from treeprobe_part import is_a, loaded
from treeprobe_values import is_array, is_sparse

TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import ModuleType

    from treeprobe_hooks import Arguments
    from treeprobe_part import Foreign

LIBRARIES = ("xgboost", "lightgbm", "catboost", "sklearn")
DATA_SETS = ("DMatrix", "QuantileDMatrix", "Dataset", "Pool")
MOST_ROWS, LEAST_ROWS, MOST_CELLS = 512, 8, 2**17

# A data set without labels is seldom trained on, and scoring may make very many.
MOST_UNLABELLED = 20


class Rows:
    """`options` are what XGBoost needs to read them again."""

    def __init__(self, table: Foreign, options: Arguments) -> None:
        self.table, self.options = table, options


known: dict[int, tuple[object, Rows]] = {}  # by the id of a model or a data set
copies: dict[int, tuple[object, Foreign]] = {}  # by the id of a table, which many fits may share
unlabelled = 0


def keep_while_alive(kept: dict[int, Foreign], owner: object, value: object) -> None:
    key = id(owner)
    if type(owner).__weakrefoffset__:
        kept[key] = ref(owner, lambda _: kept.pop(key, None)), value


def rows_of(owner: object) -> Rows | None:
    return known[id(owner)][1] if id(owner) in known else None


def table_in(arguments: Arguments) -> Foreign:
    names = (*TABLES, "raw_documents")
    return next((arguments[name] for name in names if arguments.get(name) is not None), None)


def copy_rows(table: Foreign, shape: tuple[int, ...]) -> Foreign:
    kind = type(table)
    width = shape[1] if len(shape) > 1 and not is_sparse(kind) else 1
    count = min(shape[0], MOST_ROWS, max(LEAST_ROWS, MOST_CELLS // max(width, 1)))
    places = [row * shape[0] // count for row in range(count)]
    if is_a(kind, "pandas", "DataFrame", "Series"):
        return table.iloc[places]
    if is_a(kind, "pyarrow", "Table"):
        return (
            loaded("pyarrow").concat_tables(table[row : row + 1] for row in places).combine_chunks()
        )
    if kind in (list, tuple):
        return [table[row] for row in places]
    if is_array(kind) or is_a(kind, "polars", "DataFrame", "Series"):
        return table[places]
    return table[places] if is_sparse(kind) and table.format in ("csr", "csc") else None


def note(owner: object, arguments: Arguments) -> None:
    """The owner is a model, or a data set that is made from the table."""
    table = table_in(arguments)
    rows = rows_of(table)
    known.pop(id(owner), None)
    if not rows:
        shape = (len(table),) if type(table) in (list, tuple) else tuple(table.shape)
        if id(table) not in copies or copies[id(table)][1][0] != shape:
            copy = copy_rows(table, shape)
            keep_while_alive(copies, table, (shape, copy))
        else:
            copy = copies[id(table)][1][1]
        options = {
            name: arguments[name] for name in ("missing", "feature_types") if name in arguments
        }
        rows = Rows(copy, options)
    if rows.table is not None:
        keep_while_alive(known, owner, rows)


def note_fit(arguments: Arguments) -> None:
    note(arguments["self"], arguments)


def note_data_set(arguments: Arguments) -> None:
    global unlabelled
    unlabelled += arguments.get("label") is None
    if arguments.get("label") is not None or unlabelled <= MOST_UNLABELLED:
        note(arguments["self"], arguments)


def hook_module(module: ModuleType) -> None:
    for name, value in list(vars(module).items()):
        if isinstance(value, type) and value.__module__ == module.__name__:
            for method in ("fit", "fit_transform", "partial_fit"):
                treeprobe_hooks.around(value, method, note_fit, None)
            if name in DATA_SETS:
                treeprobe_hooks.around(value, "__init__", note_data_set, None)
    if module.__name__ in ("xgboost.training", "lightgbm.engine"):
        treeprobe_hooks.around(module, "train", None, lambda given, model: note(model, given))


def start() -> None:
    treeprobe_hooks.on_import(lambda name: name.partition(".")[0] in LIBRARIES, hook_module)
