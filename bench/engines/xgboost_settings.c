/* The settings of XGBoost 1.7 to 3.x, with those of its Python interfaces. */
#include "bench/engines/outside.h"

/* clang-format off */
static const struct known_setting settings[] = {
    {.names = "objective", .role = ROLE_OBJECTIVE},
    {.names = "num_class", .usual = "0", .role = ROLE_CLASSES},
    {.names = "n_estimators num_boost_round num_round nrounds", .usual = "100", .role = ROLE_ROUNDS},
    {.names = "nthread n_jobs", .usual = "0", .role = ROLE_THREADS},
    {.names = "max_depth", .usual = "6", .role = ROLE_DEPTH},
    {.names = "max_leaves", .usual = "0", .role = ROLE_LEAVES},
    {.names = "max_bin", .usual = "256", .role = ROLE_BINS},
    {.names = "eta learning_rate", .usual = "0.3", .role = ROLE_RATE},
    {.names = "lambda reg_lambda", .usual = "1", .role = ROLE_L2},
    {.names = "min_child_weight", .usual = "1", .role = ROLE_MIN_CHILD_WEIGHT},
    {.names = "enable_categorical", .role = ROLE_USES_CATEGORIES},
    {.names = "categorical_feature", .role = ROLE_CATEGORIES}, /* from a model's feature_types */

    {.names = "tree_method", .as_reference = "hist auto"},
    {.names = "booster", .usual = "gbtree"},
    {.names = "updater"},
    {.names = "grow_policy", .usual = "depthwise"},
    {.names = "gamma min_split_loss", .usual = "0"},
    {.names = "alpha reg_alpha", .usual = "0"},
    {.names = "missing", .usual = "nan"}, /* of the matrix */
    {.names = "max_delta_step", .usual = "0"},
    {.names = "subsample", .usual = "1"},
    {.names = "sampling_method", .usual = "uniform"},
    {.names = "colsample_bytree", .usual = "1"},
    {.names = "colsample_bylevel", .usual = "1"},
    {.names = "colsample_bynode", .usual = "1"},
    {.names = "num_parallel_tree", .usual = "1"},
    {.names = "multi_strategy", .usual = "one_output_per_tree"},
    {.names = "monotone_constraints", .usual = "()"},
    {.names = "interaction_constraints", .usual = ""},
    {.names = "max_cat_to_onehot", .usual = "4"},
    {.names = "max_cat_threshold", .usual = "64"},
    {.names = "scale_pos_weight", .usual = "1"},
    {.names = "tweedie_variance_power", .usual = "1.5"},
    {.names = "huber_slope", .usual = "1"},
    {.names = "quantile_alpha"},
    {.names = "expectile_alpha"},
    {.names = "feature_selector", .usual = "cyclic"},
    {.names = "top_k", .usual = "0"},
    {.names = "tolerance", .usual = "0"},
    {.names = "sample_type", .usual = "uniform"},
    {.names = "normalize_type", .usual = "tree"},
    {.names = "rate_drop", .usual = "0"},
    {.names = "one_drop", .usual = "0"},
    {.names = "skip_drop", .usual = "0"},

    {.names = "seed random_state", .usual = "0", .role = ROLE_SPEED},
    {.names = "seed_per_iteration", .usual = "0", .role = ROLE_SPEED},
    {.names = "base_score", .role = ROLE_SPEED},
    {.names = "sparse_threshold", .usual = "0.2", .role = ROLE_SPEED},
    {.names = "refresh_leaf", .usual = "1", .role = ROLE_SPEED},

    {.names = "device", .usual = "cpu", .role = ROLE_DEVICE},
    {.names = "gpu_id", .usual = "-1", .role = ROLE_DEVICE},
    {.names = "predictor", .usual = "auto", .role = ROLE_DEVICE},

    {.names = "early_stopping_rounds", .usual = "0", .role = ROLE_UNSUPPORTED},
    {.names = "process_type", .usual = "default", .role = ROLE_UNSUPPORTED},
    {.names = "callbacks", .role = ROLE_UNSUPPORTED},
    {.names = "feature_types", .role = ROLE_UNSUPPORTED},
    {.names = "feature_weights", .role = ROLE_UNSUPPORTED},
    {0},
};

static const struct known_objective known_objectives[] = {
    {.names = "reg:squarederror reg:linear", .objective = OBJECTIVE_REGRESSION, .is_ours = true},
    {.names = "reg:squaredlogerror reg:pseudohubererror reg:absoluteerror reg:quantileerror "
              "reg:expectileerror reg:gamma reg:tweedie count:poisson", .objective = OBJECTIVE_REGRESSION},
    {.names = "binary:logistic binary:logitraw", .objective = OBJECTIVE_BINARY, .is_ours = true},
    {.names = "binary:hinge", .objective = OBJECTIVE_BINARY},
    {.names = "reg:logistic", .suits_several = true},
    {.names = "multi:softprob multi:softmax", .objective = OBJECTIVE_MULTICLASS, .is_ours = true},
    {.names = "rank:pairwise rank:ndcg rank:map survival:cox survival:aft", .is_unsupported = true},
    {0},
};
/* clang-format on */

/* A QuantileDMatrix is the fastest input, but only the method hist takes one. */
static const char *python_call(const struct case_spec *spec)
{
    json_t *own = settings_of_user(&xgboost_vocabulary, spec);
    const json_t *method = json_object_get(own, "tree_method");
    bool is_hist = (method ? value_equals(method, "hist") : !spec->settings) &&
                   !value_equals(json_object_get(own, "booster"), "gblinear");
    const char *missing =
        json_object_get(own, "missing") ? ", missing=float(params.pop(\"missing\"))" : "";
    json_decref(own);
    return text_format(
        "data = xgboost.%s%s%s)\n"
        "model = xgboost.train(params, data, num_boost_round=%u)",
        is_hist ? text_format("QuantileDMatrix(X, y, max_bin=%u", case_bins(spec)) : "DMatrix(X, y",
        missing, case_categories(spec) ? ", enable_categorical=True" : "", spec->training.trees);
}

const struct vocabulary xgboost_vocabulary = {
    .library = "XGBoost",
    .settings = settings,
    .objectives = known_objectives,
    .without_effect = "verbosity silent validate_parameters eval_metric importance_type "
                      "disable_default_eval_metric use_label_encoder fail_on_invalid_gpu_id "
                      "boost_from_average size_leaf_vector updater_seq dsplit cache_opt "
                      "sketch_ratio debug_synchronize max_cached_hist_node extmem_single_page "
                      "max_row_perbatch",
    .no_depth_limit = "0",
    .python_call = python_call,
};
