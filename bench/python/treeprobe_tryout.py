"""Imports a library in a fresh process, trains a tiny model, and notes how far that got.

Its input has a step on each line, such as `try xgboost`. bench/commands/loading/tryout.h lists
them. Its argument names the note, which is written before each native file is loaded, as the
process may die of that.
"""

from __future__ import annotations

import os
import sys

import treeprobe_system

import treeprobe_notes
from treeprobe_scene import (
    LIBRARIES,
    causes_of,
    entry_of,
    find_shadows,
    frames_of,
    loaded_modules,
    package_of,
    proper_entries,
    summary_of,
)

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

    Foreign = Any  # an object of a library

NUMPY_MISMATCHES = (
    *("multiarray failed to import", "_ARRAY_API not found", "may indicate binary incompatibility"),
    *("compiled against API version", "compiled against ABI version", "compiled using NumPy"),
)
CPU_MISMATCHES = ("but your machine doesn't support", "required CPU features were not detected")

NOTE_NAME = sys.argv.pop()

report: dict[str, object] = {"stage": "import"}
swaps: dict[str, str] = {}
avoided: dict[str, str] = {}  # the user's file for each module that it hides
late_files: list[str] = []
tried: list[str] = []
dll_folders: list[str] = []
failed_steps: list[Exception] = []

# Those since the last load that worked. XGBoost raises an exception of its own in their place.
failed_loads: list[tuple[str, BaseException]] = []


def save(**news: object) -> None:
    report.update(news)
    treeprobe_notes.write(NOTE_NAME, report)


def load_native(path: str, load: Callable[[], object]) -> object:
    outer = report.get("native_file")
    save(native_file=path)
    try:
        loaded = load()
    except BaseException as problem:
        failed_loads.append((path, problem))
        raise
    finally:
        save(native_file=outer)
    failed_loads.clear()
    return loaded


def follow_native_loads() -> None:
    loader = sys.modules["_frozen_importlib_external"].ExtensionFileLoader
    create, execute = loader.create_module, loader.exec_module
    loader.create_module = lambda self, spec: load_native(self.path, lambda: create(self, spec))
    loader.exec_module = lambda self, made: load_native(self.path, lambda: execute(self, made))
    library = __import__("ctypes").CDLL
    open_library = library.__init__

    def opening(self: object, name: object, *args: object, **kwargs: object) -> None:
        path = name and swaps.get(os.path.realpath(str(name)), name)
        load_native(str(path), lambda: open_library(self, path, *args, **kwargs))

    library.__init__ = opening
    treeprobe_system.list_added_library_folders(dll_folders)


def tiny_table() -> tuple[Foreign, Foreign]:
    numpy = __import__("numpy")
    rows = [[float(row), float(row % 7)] for row in range(64)]
    return numpy.array(rows), numpy.array([row[0] for row in rows])


def train_xgboost(xgboost: Foreign, values: Foreign, targets: Foreign) -> None:
    table = xgboost.DMatrix(values, label=targets)
    xgboost.train({"nthread": 2, "tree_method": "hist"}, table, 2).predict(table)


def train_lightgbm(lightgbm: Foreign, values: Foreign, targets: Foreign) -> None:
    table = lightgbm.Dataset(values, label=targets)
    lightgbm.train({"num_threads": 2, "verbose": -1}, table, 2).predict(values)


def train_catboost(catboost: Foreign, values: Foreign, targets: Foreign) -> None:
    model = catboost.CatBoostRegressor(iterations=2, thread_count=2, allow_writing_files=False)
    model.fit(values, targets).predict(values)


def train_sklearn(_: Foreign, values: Foreign, targets: Foreign) -> None:
    ensemble = __import__("sklearn.ensemble").ensemble
    if hasattr(ensemble, "HistGradientBoostingRegressor"):
        model = ensemble.HistGradientBoostingRegressor(max_iter=2)
    else:
        model = ensemble.GradientBoostingRegressor(n_estimators=2)
    model.fit(values, targets).predict(values)


TRAINERS = dict(zip(LIBRARIES, (train_xgboost, train_lightgbm, train_catboost, train_sklearn)))
ESTIMATORS = {"xgboost": "XGBRegressor", "lightgbm": "LGBMRegressor"}


def fit_estimator(estimator: Foreign, values: Foreign, targets: Foreign) -> None:
    """Cross-validation and searches first ask what kind of estimator it is."""
    model = estimator(n_estimators=2, n_jobs=2)
    model.fit(values, targets).predict(values)
    sys.modules["sklearn.base"].is_classifier(model)


def try_module(module: str) -> None:
    name = module.partition(".")[0]
    save(stage="import")
    tried.append(name)
    library = __import__(module)
    for path in late_files:
        __import__("ctypes").CDLL(path)
    if name not in TRAINERS:
        return
    if not getattr(library, "__file__", None):
        raise ImportError(f"the folder of {name} has no __init__.py")
    save(stage="train")
    TRAINERS[name](library, *tiny_table())
    if name in ESTIMATORS and "sklearn.base" in sys.modules:
        save(stage="estimator")
        fit_estimator(getattr(library, ESTIMATORS[name]), *tiny_table())
    if hasattr(library, "build_info"):
        report["built_for_cuda"] = library.build_info().get("CUDA_VERSION", [0])[0]


def ask_driver(path: str) -> None:
    """It gives 12020 for CUDA 12.2, and needs no cuInit."""
    ctypes = __import__("ctypes")
    version = ctypes.c_int()
    try:
        ctypes.CDLL(path).cuDriverGetVersion(ctypes.byref(version))
    except (OSError, AttributeError):
        pass
    report["driver_cuda"] = version.value


def look_for_shadow(folder: str) -> None:
    """A file there that a script in that folder would import instead. It is never run."""
    names = [
        str(names["__name__"]) for names in loaded_modules() if entry_of(names.get("__file__"))
    ]
    for name in sorted(set(names) - early_modules, key=lambda name: (name not in tried, name)):
        module = sys.modules.get(name)
        for path in (name + ".py", os.path.join(name, "__init__.py")):
            path = os.path.abspath(os.path.join(folder, path))
            real = getattr(module, "__file__", None)
            if real and os.path.isfile(path) and not os.path.samefile(path, real):
                is_vital = name in tried and path.endswith(name + ".py")
                report.update(shadow=path, shadowed=name, is_shadow_fatal=is_vital)
                return


class ProperFinder:
    """Passes over the files that are avoided, as PYTHONPATH may lead to them here too."""

    @staticmethod
    def find_spec(name: str, *_: object) -> Foreign:
        finder = sys.modules["_frozen_importlib_external"].PathFinder
        return finder.find_spec(name, proper_entries()) if name in avoided else None


def avoid(path: str) -> None:
    if not avoided:
        sys.meta_path.insert(0, ProperFinder)
    avoided[os.path.basename(path).partition(".")[0]] = path


def name_avoided_shadow() -> None:
    """A file can only have done harm if the library imports a module of its name."""
    for name, path in avoided.items():
        if name in sys.modules:
            report.update(shadow=path, shadowed=name)
            return


def run_quietly(work: Callable[[], object]) -> None:
    try:
        work()
    except Exception as problem:
        failed_steps.append(problem)
        report["failed_steps"] = len(failed_steps)
        failed_loads.clear()


def swap(paths: str) -> None:
    stale, own = paths.split(os.pathsep)
    swaps[os.path.realpath(stale)] = own


def try_if_installed(name: str) -> None:
    if __import__("importlib.util").util.find_spec(name):
        try_module(name)


STEPS: dict[str, Callable[[str], object]] = {
    "try": try_module,
    "also": try_if_installed,
    "import": lambda name: run_quietly(lambda: __import__(name)),
    "load": lambda path: run_quietly(lambda: __import__("ctypes").CDLL(path)),
    "hide": lambda name: sys.modules.update({name: None}),  # type: ignore[dict-item]
    "swap": swap,
    "native": late_files.append,
    "driver": ask_driver,
    "folder": look_for_shadow,
}


def describe(problem: BaseException) -> None:
    causes = list(causes_of(problem))
    text = "\n".join(map(str, causes))
    frames = [frame for cause in causes for frame in frames_of(cause)]
    packages = [package_of(frame.f_globals) for frame in frames]
    loads = [load for load in failed_loads if load[1] in causes or repr(str(load[1])) in text]
    report.update(
        error=summary_of(problem),
        error_type=type(problem).__name__,
        complaint=str(loads[0][1] if loads else problem),
        native_file=loads[0][0] if loads else None,
        packages=[name for name in dict.fromkeys(packages) if name],
        is_for_other_numpy=any(phrase in text for phrase in NUMPY_MISMATCHES),
        is_for_other_cpu=any(phrase in text for phrase in CPU_MISMATCHES),
        loaded=treeprobe_system.loaded_libraries(),
        folders=[*dll_folders, sys.base_prefix],
        shadows=list(find_shadows(problem, True).values()),
    )
    missing = [cause.name for cause in causes if isinstance(cause, ModuleNotFoundError)]
    report["missing_module"] = missing[0] if missing else None


def main() -> None:
    lines = sys.stdin.buffer.read().splitlines()
    steps = [os.fsdecode(line).partition(" ") for line in lines if line]
    try:
        for verb, _, argument in steps:
            if verb == "avoid":  # before our own import of ctypes
                avoid(argument)
        follow_native_loads()
        for verb, _, argument in steps:
            if verb != "avoid":
                STEPS[verb](argument)
        name_avoided_shadow()
        report["stage"] = "done"
    except BaseException as problem:
        describe(problem)
    save()


if __name__ == "__main__":
    sys.path[:] = [entry for entry in sys.path if os.path.abspath(entry) != treeprobe_notes.FOLDER]
    early_modules = set(sys.modules)
    main()
