"""Records the loading of a model that another version of its library saved.

Where it can, it looks before the library does, since the loading may be what fails.
"""

from __future__ import annotations

import os
from _thread import get_ident

import treeprobe_hooks
import treeprobe_recording
from treeprobe_hooks import around, attempt, leave_traceback, unseen
from treeprobe_lines import present_line
from treeprobe_part import loaded, printable
from treeprobe_stamps import END_BYTES, ends_of, version_in, versions_in_pickle

TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import ModuleType

    from treeprobe_hooks import Arguments
    from treeprobe_part import Foreign

MOST_LOADS = 50

unpickling: dict[int, Foreign] = {}  # the file that a thread reads, or its name
seen: set[tuple[str, str, str]] = set()


def path_of(file: Foreign) -> str:
    """Empty for what has none."""
    path = file if isinstance(file, (str, os.PathLike)) else getattr(file, "name", "")
    return os.fsdecode(path) if isinstance(path, (str, bytes, os.PathLike)) else ""


def record(library: str, made_by: str | None, file: Foreign, form: str) -> None:
    version = str(loaded(library).__version__)
    if library == "lightgbm" and version.startswith("2."):
        return  # it wrote "v3" before it was 3.0
    if not made_by or f"{version}.".startswith(f"{made_by}.") or version.startswith(f"{made_by}-"):
        return
    nameless = "a pickle" if form == "pickle" else "a model in memory"
    name = printable(os.path.basename(path_of(file))) or nameless
    if (library, made_by, name) in seen or len(seen) >= MOST_LOADS:
        return
    seen.add((library, made_by, name))
    event: dict[str, object] = {"role": "load", "line": present_line(), "library": library}
    event.update(text=name, made_by=made_by if "." in made_by else f"{made_by}.x")
    treeprobe_recording.write_counted({**event, "version": version, "format": form})


def record_pickle(library: str, made_by: str | None) -> None:
    record(library, made_by, unpickling.get(get_ident()), "pickle")


def record_failed_pickle(file: Foreign) -> None:
    for library, made_by in versions_in_pickle(path_of(file)).items():
        if loaded(library):
            record(library, made_by, file, "pickle")


class PickleLoad:
    """It is no function, since that would become a method where a class keeps `pickle.load`."""

    def __init__(self, module: ModuleType) -> None:
        self.__wrapped__ = module.load
        self.__name__, self.__module__, self.__doc__ = "load", module.__name__, module.load.__doc__

    def __reduce__(self) -> Foreign:
        import pydoc

        return pydoc.locate, (f"{self.__module__}.load",)

    @unseen
    def __call__(self, *args: Foreign, **kwargs: Foreign) -> Foreign:
        thread = get_ident()
        outer = unpickling.get(thread)
        file = unpickling[thread] = next(iter((*args, *kwargs.values())), None)
        try:
            return self.__wrapped__(*args, **kwargs)
        except BaseException as problem:
            if not isinstance(problem, (EOFError, KeyboardInterrupt)):
                attempt(record_failed_pickle, file)
            leave_traceback(problem)
            raise
        finally:
            unpickling[thread] = outer


def hook_pickle(module: ModuleType) -> None:
    treeprobe_hooks.replace(module, "load", PickleLoad(module))


def hook_sklearn(module: ModuleType) -> None:
    def unpickle(given: Arguments) -> None:
        record_pickle("sklearn", given["state"].get("_sklearn_version"))

    around(module.BaseEstimator, "__setstate__", unpickle, None)


def hook_xgboost(module: ModuleType) -> None:
    def unpickle(given: Arguments) -> None:
        record_pickle("xgboost", version_in("xgboost", ends_of(given["state"]["handle"])))

    def load(given: Arguments) -> None:
        record("xgboost", version_in("xgboost", ends_of(given["fname"])), given["fname"], "native")

    around(module.Booster, "__setstate__", unpickle, None)
    around(module.Booster, "load_model", load, None)


def hook_lightgbm(module: ModuleType) -> None:
    def unpickle(given: Arguments) -> None:
        text = given["state"].get("_handle") or given["state"]["handle"]
        record_pickle("lightgbm", version_in("lightgbm", text[:END_BYTES].encode()))

    def load(given: Arguments) -> None:
        file = given.get("model_file")
        head = ends_of(file) if file else (given.get("model_str") or "")[:END_BYTES].encode()
        record("lightgbm", version_in("lightgbm", head), file, "native")

    around(module.Booster, "__setstate__", unpickle, None)
    around(module.Booster, "__init__", load, None)


def hook_catboost(module: ModuleType) -> None:
    def made_by(model: Foreign) -> str | None:
        return version_in("catboost", model.get_metadata()["catboost_version_info"].encode())

    def unpickled(given: Arguments, _: object) -> None:
        record_pickle("catboost", made_by(given["self"]))

    def has_loaded(given: Arguments, _: object) -> None:
        record("catboost", made_by(given["self"]), given.get("fname"), "native")

    around(module._CatBoostBase, "__setstate__", None, unpickled)
    around(module.CatBoost, "load_model", None, has_loaded)


HOOKS = {
    "pickle": hook_pickle,
    "joblib.numpy_pickle": hook_pickle,
    "sklearn.base": hook_sklearn,
    "xgboost.core": hook_xgboost,
    "lightgbm.basic": hook_lightgbm,
    "catboost.core": hook_catboost,
}


def start() -> None:
    treeprobe_hooks.on_import(HOOKS.__contains__, lambda module: HOOKS[module.__name__](module))
