"""Stands for a model by what it predicts. Its bytes differ between versions, and mean nothing."""

from __future__ import annotations

from treeprobe_frames import TableWalk
from treeprobe_look import THREAD_SETTINGS
from treeprobe_part import is_a, loaded, name_of_type, opaque
from treeprobe_training import rows_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from treeprobe_part import Foreign
    from treeprobe_training import Rows
    from treeprobe_values import Parts

# The first that a model has says the most about it.
METHODS = ("predict_proba", "decision_function", "predict", "transform")


def is_model(kind: type) -> bool:
    return (
        is_a(kind, "xgboost", "Booster", "XGBModel")
        or is_a(kind, "lightgbm", "Booster", "LGBMModel")
        or is_a(kind, "catboost", "CatBoost")
        or is_a(kind, "sklearn", "BaseEstimator")
    )


def keeping_random_state(model: Foreign, ask: Callable[[], Foreign]) -> Foreign:
    """Some estimators, and any function of the user's in a pipeline, may draw as they predict."""
    sources = [loaded("numpy.random"), getattr(model, "random_state", None)]
    saved = [(each.set_state, each.get_state()) for each in sources if hasattr(each, "get_state")]
    threading = loaded("threading")
    if loaded("random"):
        saved.append((loaded("random").setstate, loaded("random").getstate()))
    if threading and threading.current_thread() is not threading.main_thread():
        saved.clear()  # it would undo the draws of the other threads
    try:
        return ask()
    finally:
        for restore, state in saved:
            restore(state)


def predict(model: Foreign, method: str, rows: Rows) -> Foreign:
    """With no more threads than the fit had. A child that is forked after OpenMP ran would hang."""
    kind = type(model)
    if is_a(kind, "xgboost", "Booster"):
        options = {**rows.options, "enable_categorical": True, "nthread": 1}
        data = loaded("xgboost").DMatrix(rows.table, **options)
        return model.predict(data, validate_features=False)
    threads = {}
    if is_a(kind, "lightgbm", "Booster"):
        threads = {name: model.params[name] for name in THREAD_SETTINGS if name in model.params}
    elif is_a(kind, "catboost", "CatBoost"):
        threads = {"thread_count": 1}
    return getattr(model, method)(rows.table, **threads)


def mark_probabilities(parts: Parts, model: Foreign, method: str) -> Parts:
    """Only for a booster does it depend on the objective, and there the values tell."""
    is_booster = any(is_a(type(model), library, "Booster") for library in ("xgboost", "lightgbm"))
    for part in parts:
        if not is_booster and part.kind == "numbers":
            part.notes["is_probability"] = method == "predict_proba"
        yield part


class ModelWalk(TableWalk):
    def other(self, path: str, value: Foreign) -> Parts:
        if not is_model(type(value)):
            yield from super().other(path, value)
            return
        rows = rows_of(value)
        method = next((name for name in METHODS if hasattr(value, name)), None)
        if not rows or not method:
            reason = "it predicts nothing" if rows else "its training input was not seen"
            yield opaque(path, name_of_type(type(value)), reason)
            return
        answer = keeping_random_state(value, lambda: predict(value, method, rows))
        yield from mark_probabilities(self.value(f"{path}.{method}()", answer), value, method)
        if method == "predict_proba":
            yield from self.value(f"{path}.classes_", getattr(value, "classes_", None))
