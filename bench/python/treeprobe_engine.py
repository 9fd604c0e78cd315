"""What the engines that are Python packages share, for bench/engines/python_engine.c.

The C code chooses every setting. A library's own module only makes the calls.
"""

from __future__ import annotations

import importlib
import os
from typing import NamedTuple, Protocol

from treeprobe_arrays import Foreign, array_at, require
from treeprobe_failure import as_text

# The score of a class that the training rows lack. It stands for a chance of about 1e-13.
ABSENT_SCORE = -30.0


class Task(NamedTuple):
    settings: dict[str, Foreign]
    objective: str
    classes: int  # 0 unless the objective is multiclass
    threads: int
    categories: list[int]


class Trainer(Protocol):
    """One training. Making it prepares the table."""

    def boost(self, rounds: int) -> None: ...

    def serve(self, values: Foreign) -> Foreign:
        """What the user's program would call."""

    def scores(self, values: Foreign) -> Foreign:
        """Raw scores of classes, or predicted values of a regression."""

    def tree_sizes(self) -> list[tuple[int, int]]:
        """The leaves and the depth of each tree."""

    def is_on_gpu(self) -> bool: ...


trainers: list[Trainer] = []  # the one that is loaded


def start(package: str, threads: int, on_gpu: bool) -> dict[str, str]:
    # OpenMP reads this as it loads, for every calling thread. Neither library works with BLAS,
    # whose idle threads would spin beside it.
    os.environ["OMP_NUM_THREADS"] = str(threads)
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    library = require(package, f"--engine {package}")
    importlib.import_module("treeprobe_" + package).start(on_gpu)
    return {"version": library.__version__, "library": as_text(library.__path__[0])}


def load(package: str, values: list[int], targets: int, task: dict[str, Foreign]) -> None:
    address, rows, columns = values
    table = array_at(address, "f4", rows, columns), array_at(targets, "f4", rows)
    for name, value in task["settings"].items():
        # The C code keeps a whole number beyond 63 bits as a string.
        if isinstance(value, str) and value.isdecimal() and int(value) >= 1 << 63:
            task["settings"][name] = int(value)
    trainers[:] = [importlib.import_module("treeprobe_" + package).Trainer(*table, Task(**task))]


def boost(rounds: int) -> None:
    trainers[0].boost(rounds)


def serve(values: list[int]) -> None:
    trainers[0].serve(array_at(values[0], "f4", *values[1:]))


def predict(values: list[int], outputs: int, per_row: int) -> int:
    """Gives the number of outputs a row, and writes them only if that is the expected one."""
    address, rows, columns = values
    scores = trainers[0].scores(array_at(address, "f4", rows, columns)).reshape(rows, -1)
    if scores.shape[1] == per_row:
        array_at(outputs, "f8", rows, per_row)[:] = scores
    return int(scores.shape[1])


def describe() -> dict[str, float]:
    sizes = trainers[0].tree_sizes()
    return {
        "trees": len(sizes),
        "leaves": sum(leaves for leaves, _ in sizes),
        "depth": max((depth for _, depth in sizes), default=0),
        "is_on_gpu": trainers[0].is_on_gpu(),
    }


def unload() -> None:
    trainers.clear()
