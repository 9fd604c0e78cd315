"""The calls into CatBoost. treeprobe_engine.py says what each is for."""

from __future__ import annotations

import importlib
import math

from treeprobe_arrays import Foreign
from treeprobe_engine import ABSENT_SCORE, Task
from treeprobe_failure import BadInput, Unavailable

catboost = importlib.import_module("catboost")
numpy = importlib.import_module("numpy")
pandas = importlib.import_module("pandas")

# A fit silently ignores these when its pool has its bins already.
BINNING_SETTINGS = (
    "border_count dev_efb_max_buckets dev_max_subset_size_for_build_borders feature_border_type "
    "ignored_features input_borders nan_mode per_float_feature_quantization random_seed "
    "sparse_features_conflict_fraction task_type thread_count used_ram_limit"
).split()


def start(on_gpu: bool) -> None:
    if on_gpu and importlib.import_module("catboost.utils").get_gpu_device_count() == 0:
        raise Unavailable(
            "CatBoost sees no GPU: it is not built for CUDA, or the driver is too old"
        )


def depth_of(steps: list[tuple[int, int]]) -> int:
    """Each node has the distances to its two children in the list. 0 means that a leaf is there."""
    depths = [0] * len(steps)
    deepest = 0
    for node, distances in enumerate(steps):
        for distance in filter(None, distances):
            depths[node + distance] = depths[node] + 1
            deepest = max(deepest, depths[node] + 1)
    return deepest


class Trainer:
    def __init__(self, values: Foreign, targets: Foreign, task: Task) -> None:
        self.task = task
        self.model: Foreign = None
        self.pool = catboost.Pool(
            self.table_of(values), targets, cat_features=task.categories, thread_count=task.threads
        )
        # Categories are left to the fit, which makes its own features of them.
        if not task.categories:
            binning = {key: task.settings[key] for key in BINNING_SETTINGS if key in task.settings}
            # The public quantize() takes no thread count, and uses every CPU.
            self.attempt(self.pool._quantize, binning)

    def table_of(self, values: Foreign) -> Foreign:
        """CatBoost takes no floats as categories. A missing one is a category of its own."""
        if not self.task.categories:
            return values
        codes = numpy.nan_to_num(values[:, self.task.categories], nan=-1).astype("int64")
        coded = dict(zip(self.task.categories, codes.T))
        if len(values) == 1:  # a frame would take far longer to make than to predict
            return [
                [int(coded[i][0]) if i in coded else x for i, x in enumerate(values[0].tolist())]
            ]
        return pandas.DataFrame({i: coded.get(i, column) for i, column in enumerate(values.T)})

    def attempt(self, call: Foreign, argument: Foreign) -> None:
        """Two of CatBoost's errors are no faults of its own."""
        try:
            call(argument)
        except catboost.CatBoostError as problem:
            place, _, reason = str(problem).partition(": ")
            if "either constant or ignored" in reason:
                raise Unavailable("CatBoost needs a column that is not constant") from None
            if "libs/options/" in place and self.task.settings.get("task_type") == "GPU":
                raise BadInput(f"CatBoost refuses these settings on a GPU: {reason}") from None
            raise

    def boost(self, rounds: int) -> None:
        self.model = catboost.CatBoost({**self.task.settings, "iterations": rounds})
        self.attempt(self.model.fit, self.pool)

    def serve(self, values: Foreign, kind: str = "RawFormulaVal") -> Foreign:
        return self.model.predict(self.table_of(values), kind, thread_count=self.task.threads)

    def scores(self, values: Foreign) -> Foreign:
        if str(self.task.settings.get("loss_function")).startswith(("Poisson", "Tweedie")):
            return self.serve(values, "Exponent")
        scores = self.serve(values)
        if self.task.classes:
            scores[scores == -math.inf] = ABSENT_SCORE
        return scores

    def tree_sizes(self) -> list[tuple[int, int]]:
        leaves = self.model.get_tree_leaf_counts().tolist()
        if self.model._object._is_oblivious():
            return [(count, count.bit_length() - 1) for count in leaves]
        steps = self.model._object._get_tree_step_nodes
        return [(count, depth_of(steps(tree))) for tree, count in enumerate(leaves)]

    def is_on_gpu(self) -> bool:
        return bool(self.model.get_all_params()["task_type"] == "GPU")
