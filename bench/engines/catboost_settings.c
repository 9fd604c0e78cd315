/* The settings of CatBoost 1.x, with all that get_all_params() gives. */
#include "bench/engines/python_engine.h"

/* clang-format off */
static const struct known_setting settings[] = {
    {.names = "loss_function objective", .role = ROLE_OBJECTIVE},
    {.names = "classes_count", .usual = "0", .role = ROLE_CLASSES},
    {.names = "iterations n_estimators num_boost_round num_trees", .usual = "1000", .role = ROLE_ROUNDS},
    {.names = "thread_count", .usual = "-1", .role = ROLE_THREADS},
    {.names = "depth max_depth", .usual = "6", .role = ROLE_DEPTH},
    {.names = "max_leaves num_leaves", .role = ROLE_LEAVES},
    {.names = "border_count max_bin", .usual = "254", .role = ROLE_BINS},
    {.names = "learning_rate eta", .role = ROLE_RATE},
    {.names = "l2_leaf_reg reg_lambda", .usual = "3", .role = ROLE_L2},
    {.names = "cat_features", .role = ROLE_CATEGORIES},

    {.names = "grow_policy", .usual = "SymmetricTree"},
    {.names = "score_function", .usual = "Cosine"},
    {.names = "random_strength", .usual = "1"},
    {.names = "bootstrap_type", .usual = "MVS"},
    {.names = "boosting_type", .usual = "Plain"},
    {.names = "min_data_in_leaf min_child_samples", .usual = "1"},
    {.names = "rsm colsample_bylevel", .usual = "1"},
    {.names = "subsample"},
    {.names = "bagging_temperature"},
    {.names = "mvs_reg"},
    {.names = "sampling_frequency", .usual = "PerTree"},
    {.names = "random_score_type", .usual = "NormalWithModelSizeDecrease"},
    {.names = "leaf_estimation_method", .usual = "Newton"},
    {.names = "leaf_estimation_iterations", .usual = "1"},
    {.names = "leaf_estimation_backtracking", .usual = "AnyImprovement"},
    {.names = "model_shrink_rate", .usual = "0"},
    {.names = "model_shrink_mode", .usual = "Constant"},
    {.names = "model_size_reg", .usual = "0.5"},
    {.names = "penalties_coefficient", .usual = "1"},
    {.names = "posterior_sampling", .usual = "false"},
    {.names = "langevin", .usual = "false"},
    {.names = "monotone_constraints"},
    {.names = "scale_pos_weight", .usual = "1"},
    {.names = "class_weights"},
    {.names = "auto_class_weights", .usual = "None"},
    {.names = "one_hot_max_size"},
    {.names = "max_ctr_complexity"},
    {.names = "simple_ctr"},
    {.names = "combinations_ctr"},
    {.names = "counter_calc_method", .usual = "SkipTest"},
    {.names = "ctr_leaf_count_limit", .usual = "18446744073709551615"},
    {.names = "ctr_target_border_count"},
    {.names = "store_all_simple_ctr", .usual = "false"},
    {.names = "fold_permutation_block", .usual = "0"},
    {.names = "permutation_count", .usual = "4"},
    {.names = "has_time", .usual = "false"},
    {.names = "nan_mode", .usual = "Min"},

    {.names = "random_seed random_state", .usual = "0", .role = ROLE_SPEED},
    {.names = "feature_border_type", .usual = "GreedyLogSum", .role = ROLE_SPEED},
    {.names = "boost_from_average", .role = ROLE_SPEED},
    {.names = "sparse_features_conflict_fraction", .usual = "0", .role = ROLE_SPEED},
    {.names = "used_ram_limit", .role = ROLE_SPEED},

    {.names = "task_type", .usual = "CPU", .role = ROLE_DEVICE},
    {.names = "devices", .role = ROLE_DEVICE},
    {.names = "gpu_ram_part", .role = ROLE_DEVICE},
    {.names = "pinned_memory_size pinned_memory_bytes", .role = ROLE_DEVICE},
    {.names = "gpu_cat_features_storage", .role = ROLE_DEVICE},
    {.names = "data_partition", .role = ROLE_DEVICE},

    {.names = "od_wait early_stopping_rounds", .role = ROLE_UNSUPPORTED},
    {.names = "od_type", .usual = "None", .role = ROLE_UNSUPPORTED},
    {.names = "od_pval", .usual = "0", .role = ROLE_UNSUPPORTED},
    {.names = "use_best_model", .usual = "false", .role = ROLE_UNSUPPORTED},
    {.names = "eval_fraction", .usual = "0", .role = ROLE_UNSUPPORTED},
    {.names = "text_features", .role = ROLE_UNSUPPORTED},
    {.names = "embedding_features", .role = ROLE_UNSUPPORTED},
    {.names = "input_borders", .role = ROLE_UNSUPPORTED},
    {.names = "output_borders", .role = ROLE_UNSUPPORTED},
    {.names = "save_snapshot", .usual = "false", .role = ROLE_UNSUPPORTED},
    {0},
};

static const struct known_objective known_objectives[] = {
    {.names = "RMSE MAE MAPE Quantile LogLinQuantile Expectile Huber Lq LogCosh Poisson Tweedie "
              "RMSEWithUncertainty", .objective = OBJECTIVE_REGRESSION},
    {.names = "Logloss CrossEntropy Focal", .objective = OBJECTIVE_BINARY},
    {.names = "MultiClass MultiClassOneVsAll", .objective = OBJECTIVE_MULTICLASS},
    {.names = "YetiRank YetiRankPairwise PairLogit PairLogitPairwise QueryRMSE QuerySoftMax "
              "QueryCrossEntropy LambdaMart StochasticFilter StochasticRank MultiRMSE MultiLogloss "
              "MultiCrossEntropy MultiRMSEWithMissingValues MultiQuantile GroupQuantile Cox "
              "SurvivalAft", .is_unsupported = true},
    {0},
};
/* clang-format on */

static const char *python_call(const struct case_spec *spec)
{
    bool is_regression = spec->training.objective == OBJECTIVE_REGRESSION;
    const char *categories = case_categories(spec);
    return text_format("model = catboost.CatBoost%s(**params, iterations=%u)\nmodel.fit(X, y%s)",
                       is_regression ? "Regressor" : "Classifier", spec->training.trees,
                       categories ? text_format(", cat_features=[%s]", categories) : "");
}

const struct vocabulary catboost_vocabulary = {
    .library = "CatBoost",
    .settings = settings,
    .objectives = known_objectives,
    .without_effect = "verbose silent logging_level verbose_eval metric_period eval_metric "
                      "custom_metric custom_loss class_names allow_writing_files train_dir name "
                      "snapshot_file snapshot_interval best_model_min_trees pool_metainfo_options "
                      "bayesian_matrix_reg force_unit_auto_pair_weights",
    .python_call = python_call,
};
