"""The settings that shaped a fitted model, under names that are the same in every version.

Those that only choose threads, logging or metrics are left out. They change with each release, and
would hide the one default that matters. The likeliest causes come first.
"""

from __future__ import annotations

import os

from treeprobe_system import usable_cpus

from treeprobe_part import Part, is_a, printable
from treeprobe_scalars import NUMBERS, part_of_scalar, type_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from treeprobe_part import Foreign

XGBOOST_METHODS = {
    **{"grow_colmaker": "exact", "grow_histmaker": "approx", "grow_gpu_approx": "approx"},
    **{"grow_quantile_histmaker": "hist", "grow_gpu_hist": "hist"},
}
XGBOOST = """learning_rate max_depth max_leaves grow_policy min_child_weight gamma reg_lambda
    reg_alpha max_delta_step max_bin subsample colsample_bytree colsample_bylevel colsample_bynode
    sampling_method num_parallel_tree monotone_constraints interaction_constraints"""
XGBOOST_CATEGORIES = "max_cat_to_onehot max_cat_threshold"
XGBOOST_DART = "rate_drop skip_drop one_drop sample_type normalize_type"

LIGHTGBM = """objective boosting device_type learning_rate num_leaves max_depth min_data_in_leaf
    min_sum_hessian_in_leaf min_gain_to_split lambda_l1 lambda_l2 max_delta_step max_bin
    min_data_in_bin bin_construct_sample_cnt bagging_fraction bagging_freq pos_bagging_fraction
    neg_bagging_fraction feature_fraction feature_fraction_bynode extra_trees path_smooth
    linear_tree use_missing zero_as_missing boost_from_average is_unbalance scale_pos_weight sigmoid
    alpha tweedie_variance_power min_data_per_group max_cat_threshold max_cat_to_onehot cat_l2
    cat_smooth monotone_constraints interaction_constraints"""
LIGHTGBM_IF_ON = "use_quantized_grad bagging_by_query early_stopping_min_delta linear_lambda"
LIGHTGBM_BY_CHOICE = {
    "dart": "drop_rate max_drop skip_drop drop_seed",
    "goss": "top_rate other_rate",
    "lambdarank": "lambdarank_truncation_level lambdarank_norm label_gain",
}

CATBOOST = """loss_function task_type boosting_type grow_policy learning_rate depth max_leaves
    min_data_in_leaf l2_leaf_reg random_strength rsm bootstrap_type subsample bagging_temperature
    border_count feature_border_type nan_mode score_function leaf_estimation_method
    leaf_estimation_iterations leaf_estimation_backtracking boost_from_average auto_class_weights
    class_weights one_hot_max_size max_ctr_complexity simple_ctr combinations_ctr has_time
    model_shrink_rate use_best_model random_seed iterations"""

SKLEARN_LEFT_OUT = {"n_jobs", "verbose", "copy", "copy_X", "copy_x", "cache_size", "memory"}
SKLEARN_PLACEHOLDERS = ("auto", "warn", "deprecated")  # the fit puts the real choice elsewhere
SKLEARN_RENAMED = {
    **dict.fromkeys(("ls", "mse", "least_squares", "squared_loss"), "squared_error"),
    **dict.fromkeys(("lad", "mae", "least_absolute_deviation"), "absolute_error"),
    **dict.fromkeys(("log", "deviance", "binary_crossentropy"), "log_loss"),
    "categorical_crossentropy": "log_loss",
}


class Settings:
    """The three boosting libraries have a fixed seed where the user gives none."""

    def __init__(self, values: dict[str, Foreign], threads: Foreign, is_random: bool) -> None:
        self.values, self.is_random, self.has_seed = values, is_random, True
        self.threads = int(threads or 0)
        if self.threads <= 0:
            limit = os.environ.get("OMP_NUM_THREADS", "")
            self.threads = int(limit) if limit.isdigit() else usable_cpus()

    def parts(self) -> Iterator[Part]:
        for name, value in self.values.items():
            yield part_of_setting(name, value)


def part_of_setting(name: str, value: Foreign) -> Part:
    """A number has one form, whether the library writes 0.3, "0.300000012" or "[3E-1]"."""
    text = str(value)
    try:
        number = float(text[1:-1] if text.startswith("[") else text)
    except ValueError:
        part = part_of_scalar(name, text)
    else:
        is_whole = number.is_integer()
        text = str(int(number)) if is_whole else f"{number:.7g}"
        part = part_of_scalar(name, float(text))
        part.type_name = "float32" if not is_whole else "float64"
    part.notes["text"] = printable(text, 80)
    return part


def chosen(found: dict[str, Foreign], names: str) -> dict[str, Foreign]:
    return {name: found[name] for name in names.split() if name in found}


def leaves_of(tree: Foreign) -> dict[str, Foreign]:
    """XGBoost moves its settings between the branches of its configuration."""
    found: dict[Foreign, Foreign] = {}
    for name, value in tree.items() if isinstance(tree, dict) else enumerate(tree):
        found.update(leaves_of(value) if isinstance(value, (dict, list)) else {name: value})
    return found


def is_sampled(values: dict[str, Foreign], names: str) -> bool:
    return any(float(value) < 1 for value in chosen(values, names).values())


def of_xgboost(booster: Foreign) -> Settings:
    import json

    learner = json.loads(booster.save_config())["learner"]
    found, objective = leaves_of(learner), leaves_of(learner["objective"])
    updater = found.get("updater_seq") or found.get("updater", "")
    values = {"booster": found["booster"], "objective": objective.pop("name")}
    values["tree_method"] = XGBOOST_METHODS.get(updater.partition(",")[0], updater)
    values["device"] = "cuda" if "gpu" in updater else "cpu"
    values.update(chosen(found, XGBOOST), **objective)
    if "c" in (booster.feature_types or ()):
        values.update(chosen(found, XGBOOST_CATEGORIES))
    drops = found["booster"] == "dart" or float(found.get("rate_drop", 0)) > 0
    values.update(chosen(found, XGBOOST_DART if drops else ""))
    if found.get("multi_strategy", "one_output_per_tree") != "one_output_per_tree":
        values["multi_strategy"] = found["multi_strategy"]
    shares = "subsample colsample_bytree colsample_bylevel colsample_bynode"
    is_random = drops or is_sampled(values, shares)
    values.update(chosen(found, "seed base_score" if is_random else "base_score"))
    values["rounds"] = booster.num_boosted_rounds()
    return Settings(values, found.get("nthread"), is_random)


def of_lightgbm(booster: Foreign) -> Settings:
    lines = booster.model_to_string(num_iteration=1).rpartition("\nparameters:\n")[2].splitlines()
    pairs = (line[1:-1].partition(": ") for line in lines if line.startswith("["))
    found = {name: value for name, _, value in pairs}
    if found.get("data_sample_strategy") == "goss" and found["boosting"] == "gbdt":
        found["boosting"] = "goss"  # as it was called before 4.0
    values = chosen(found, LIGHTGBM)
    values.update({name: on for name, on in chosen(found, LIGHTGBM_IF_ON).items() if on != "0"})
    for choice in (found["boosting"], found["objective"]):
        values.update(chosen(found, LIGHTGBM_BY_CHOICE.get(choice, "")))
    is_random = found["boosting"] != "gbdt" or found.get("extra_trees") == "1"
    is_random |= is_sampled(found, "feature_fraction feature_fraction_bynode")
    is_random |= found["bagging_freq"] != "0"
    values.update(chosen(found, "bagging_seed feature_fraction_seed" if is_random else ""))
    values["rounds"] = booster.current_iteration()
    return Settings(values, found.get("num_threads"), is_random)


def of_catboost(model: Foreign) -> Settings:
    values = chosen(model.get_all_params(), CATBOOST)
    return Settings(values, model.get_params().get("thread_count"), True)


def is_plain(value: Foreign) -> bool:
    if type(value) in (list, tuple, dict):
        return all(map(is_plain, value.items() if isinstance(value, dict) else value))
    return bool(type_of(type(value)))


def choice_in_effect(model: Foreign, name: str, value: Foreign) -> Foreign:
    fitted = vars(model)
    if isinstance(value, str) and value in SKLEARN_PLACEHOLDERS:
        choices = (fitted.get(other) for other in (f"_{name}", f"{name}_"))
        return next((each for each in choices if type_of(type(each)) in (*NUMBERS, "str")), None)
    if isinstance(value, str) and name in ("loss", "criterion"):
        return SKLEARN_RENAMED.get(value, value)
    return value if is_plain(value) else type(value).__name__


def of_sklearn(model: Foreign) -> Settings:
    given = model.get_params(deep=False)
    values = {}
    for name in sorted(given.keys() - SKLEARN_LEFT_OUT):
        choice = choice_in_effect(model, name, given[name])
        if choice is not None or given[name] is None:
            values[name] = choice
    uses_openmp = type(model).__name__.startswith(("HistGradientBoosting", "KMeans"))
    threads = 0 if uses_openmp else given.get("n_jobs") or 1
    settings = Settings(values, threads, "random_state" in given)
    settings.has_seed = given.get("random_state") is not None
    return settings


def of_model(model: Foreign) -> Settings:
    kind = type(model)
    if is_a(kind, "xgboost", "Booster", "XGBModel"):
        return of_xgboost(model.get_booster() if hasattr(kind, "get_booster") else model)
    if is_a(kind, "lightgbm", "Booster", "LGBMModel"):
        return of_lightgbm(getattr(model, "booster_", model))
    return of_catboost(model) if is_a(kind, "catboost", "CatBoost") else of_sklearn(model)
