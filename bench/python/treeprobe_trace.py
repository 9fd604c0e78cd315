"""Records what goes into the first calls from each line, and what comes out of them."""

from __future__ import annotations

import os
from time import perf_counter

import treeprobe_recording
import treeprobe_settings
import treeprobe_training
from treeprobe_frames import TableWalk, is_column, is_table, named_columns, part_of_names
from treeprobe_hooks import arguments_of
from treeprobe_models import ModelWalk, mark_probabilities
from treeprobe_numpy import without_subclass
from treeprobe_part import is_a, loaded, opaque
from treeprobe_scalars import name_of_key
from treeprobe_values import is_array, is_sequence, is_sparse

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable

    from treeprobe_hooks import Arguments
    from treeprobe_part import Foreign, Part
    from treeprobe_values import Parts

MOST_CALLS = 5

# Chance decides which worker gets which task, so a pool's calls compare only if all are recorded.
# From this call on, the wrappers may take their brief path, which records nothing.
MOST_POOLED_CALLS = 19

MOST_COLUMNS = 512  # a wider array is one part
FITS = ("fit", "partial_fit", "fit_predict", "train", "grid_search", "randomized_search")
LABELS = {
    **{"y": "label", "label": "label", "sample_weight": "weight", "weight": "weight"},
    **{"base_margin": "margin", "init_score": "margin", "baseline": "margin"},
    **{"group": "group", "qid": "group", "group_id": "group"},
}

first_process = os.getpid()
counts: dict[tuple[int, str, str], int] = {}  # by process, line and function


def is_pooled() -> bool:
    threading, processes = loaded("threading"), loaded("multiprocessing.process")
    if threading and threading.current_thread() is not threading.main_thread():
        return True
    is_worker = processes and processes.current_process().name != "MainProcess"
    return bool(is_worker) or os.getpid() != first_process


def has_values(value: Foreign) -> bool:
    """Not so for a file's name or an iterator. A data set was recorded when it was made."""
    return any(
        test(type(value)) for test in (is_array, is_sparse, is_sequence, is_table, is_column)
    )


def column_parts(name: str, column: Foreign) -> Parts:
    """A model sees the codes of categories, so their order counts here."""
    values = column.array if is_a(type(column), "pandas", "Series") else column
    yield from TableWalk().value(name, values)
    if is_a(type(values), "pandas", "Categorical"):
        yield from TableWalk().value(f"{name} (its categories)", values.categories)


def input_parts(table: Foreign) -> Parts:
    if is_table(type(table)):
        yield part_of_names("(names of the columns)", table)
        for name, column in named_columns(
            table, lambda name: name if isinstance(name, str) else name_of_key(name)
        ):
            yield from column_parts(name, column)
    elif is_array(type(table)) and table.ndim == 2 and table.shape[1] <= MOST_COLUMNS:
        for index in range(table.shape[1]):
            yield from column_parts(f"[:, {index}]", without_subclass(table)[:, index])
    else:
        yield from column_parts("", table)


def label_parts(arguments: Arguments) -> Parts:
    for argument, name in LABELS.items():
        if has_values(arguments.get(argument)):
            labels = arguments[argument]
            yield from input_parts(labels) if is_table(type(labels)) else column_parts(name, labels)


def score_parts(scores: Foreign) -> Parts:
    """Of a `cv`. LightGBM 4.0 put "valid" before the names."""
    for name, values in scores.items():
        if has_values(values):
            yield from column_parts(name[6:] if name.startswith("valid ") else name, values)


class Trace:
    """One call. `method` is the library's name for the function, such as "fit" or "__init__"."""

    def __init__(self, names: dict[str, object], method: str, arguments: Arguments) -> None:
        self.names, self.method, self.arguments = names, method, arguments
        self.since = perf_counter()

    def write(self, role: str, parts: Iterable[Part], **more: object) -> None:
        treeprobe_recording.write({"role": role, **self.names, **more}, parts, self.since)
        self.since = perf_counter()

    def write_inputs(self, is_fit: bool) -> None:
        table = treeprobe_training.table_in(self.arguments)
        if has_values(table):
            self.write("fit-input" if is_fit else "predict-input", input_parts(table))
        if is_fit and any(has_values(self.arguments.get(name)) for name in LABELS):
            self.write("fit-label", label_parts(self.arguments))

    def write_model(self, model: Foreign) -> None:
        try:
            treeprobe_training.note(model, self.arguments)
        except Exception:  # then the model's event says that its input was not seen
            pass
        try:
            settings = treeprobe_settings.of_model(model)
        except Exception:
            self.write("settings", [opaque("", "settings", "this version does not give them")])
        else:
            chance = {"has_seed": settings.has_seed, "is_random": settings.is_random}
            self.write("settings", settings.parts(), threads=settings.threads, **chance)
        self.write("model", ModelWalk().value("", model))

    def end(self, result: Foreign) -> None:
        self.since, owner = perf_counter(), self.arguments.get("self")
        if self.method == "__init__":
            treeprobe_training.note(owner, self.arguments)
        elif self.method == "cv":
            self.write("prediction", score_parts(result))
        elif self.method in FITS:
            self.write_model(result if self.method == "train" else owner)
        if "predict" in self.method or self.method == "decision_function":
            parts = TableWalk().value("", result)
            self.write("prediction", mark_probabilities(parts, owner, self.method))


def begin(
    site: dict[str, Foreign], wrapper: Foreign, args: Foreign, kwargs: Foreign
) -> Trace | None:
    """`site` is the description that treeprobe_sites.py makes."""
    method, kind = wrapper.__name__, site["kind"]
    is_data_set = method == "__init__" and kind == "prepare"
    if not is_data_set and kind != "predict" and (kind != "train" or method not in (*FITS, "cv")):
        return None
    line = os.path.basename(site["caller"])
    function = site["function"] + (" in a pool" if is_pooled() else "")
    key = os.getpid(), line, function
    count = counts[key] = counts.get(key, -1) + 1
    if count > MOST_POOLED_CALLS or (count >= MOST_CALLS and not is_pooled()):
        return None
    names = {"line": line, "library": site["library"], "function": function}
    names.update(call=count, is_pooled=is_pooled())
    trace = Trace(names, method, arguments_of(wrapper, args, kwargs))
    if count == MOST_POOLED_CALLS:
        reason = f"a worker made more than {count} such calls"
        trace.write("prediction", [opaque("", "calls", reason)], is_cut_short=True)
        return None
    trace.write_inputs(kind == "train" or trace.arguments.get("label") is not None)
    return trace
