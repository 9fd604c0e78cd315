"""The calls into scikit-learn's histogram boosting. treeprobe_engine.py says what each is for."""

from __future__ import annotations

import importlib

from treeprobe_arrays import Foreign
from treeprobe_engine import ABSENT_SCORE, Task
from treeprobe_failure import Unavailable

ensemble = importlib.import_module("sklearn.ensemble")
numpy = importlib.import_module("numpy")


def start(on_gpu: bool) -> None:
    if not hasattr(ensemble, "HistGradientBoostingRegressor"):
        raise Unavailable("--engine sklearn needs scikit-learn 1.0 or later")


class Trainer:
    def __init__(self, values: Foreign, targets: Foreign, task: Task) -> None:
        """A fit would make this copy in doubles itself, and now needs none."""
        self.task = task
        self.model: Foreign = None
        self.values = values.astype("float64")
        self.targets = targets
        # Version 1.9 fails on a column with no value, which a part of a table can have.
        for column in numpy.flatnonzero(numpy.isnan(values[0])):
            if numpy.isnan(values[:, column]).all():
                self.values[:, column] = 0

    def boost(self, rounds: int) -> None:
        kind = "Regressor" if self.task.objective == "regression" else "Classifier"
        estimator = getattr(ensemble, "HistGradientBoosting" + kind)
        self.model = estimator(**self.task.settings, max_iter=rounds).fit(self.values, self.targets)

    def serve(self, values: Foreign) -> Foreign:
        if self.task.objective == "regression":
            return self.model.predict(values)
        return self.model.predict_proba(values)

    def scores(self, values: Foreign) -> Foreign:
        """The model knows only the classes that it saw. With two, it gives one score."""
        if self.task.objective == "regression":
            return self.model.predict(values)
        found = self.model.decision_function(values)
        seen = self.model.classes_.astype(int)
        scores = numpy.full((len(values), self.task.classes or 2), ABSENT_SCORE)
        scores[:, seen[0]] = 0
        if len(seen) == 2:
            scores[:, seen[1]] = found
        elif len(seen) > 2:
            scores[:, seen] = found
        return scores if self.task.classes else scores[:, 1] - scores[:, 0]

    def tree_sizes(self) -> list[tuple[int, int]]:
        trees = [tree for of_round in self.model._predictors for tree in of_round]
        return [(int(tree.get_n_leaf_nodes()), int(tree.get_max_depth())) for tree in trees]

    def is_on_gpu(self) -> bool:
        return False
