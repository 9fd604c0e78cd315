/* The settings of LightGBM 4.x. Of two names of one setting it prefers the main one, and then the
 * shorter. */
#include "bench/engines/outside.h"

/* clang-format off */
static const struct known_setting settings[] = {
    {.names = "objective app loss application objective_type", .role = ROLE_OBJECTIVE},
    {.names = "num_class num_classes", .usual = "1", .role = ROLE_CLASSES},
    {.names = "num_iterations n_iter nrounds max_iter num_tree num_round num_trees num_rounds "
              "n_estimators num_iteration num_boost_round", .usual = "100", .role = ROLE_ROUNDS},
    {.names = "num_threads n_jobs nthread nthreads num_thread", .usual = "0", .role = ROLE_THREADS},
    {.names = "max_depth", .usual = "-1", .role = ROLE_DEPTH},
    {.names = "num_leaves max_leaf num_leaf max_leaves max_leaf_nodes", .usual = "31", .role = ROLE_LEAVES},
    {.names = "max_bin max_bins", .usual = "255", .role = ROLE_BINS},
    {.names = "learning_rate eta shrinkage_rate", .usual = "0.1", .role = ROLE_RATE},
    {.names = "lambda_l2 lambda reg_lambda l2_regularization", .usual = "0", .role = ROLE_L2},
    {.names = "min_sum_hessian_in_leaf min_hessian min_sum_hessian min_child_weight "
              "min_sum_hessian_per_leaf", .usual = "0.001", .role = ROLE_MIN_CHILD_WEIGHT},
    {.names = "categorical_feature cat_column cat_feature categorical_column categorical_features",
     .usual = "auto", .role = ROLE_CATEGORIES},
    {.names = "min_data_in_leaf min_data min_samples_leaf min_child_samples min_data_per_leaf",
     .usual = "20", .as_reference = "0 1"},

    {.names = "boosting boost boosting_type", .usual = "gbdt"},
    {.names = "data_sample_strategy", .usual = "bagging"},
    {.names = "bagging_fraction bagging sub_row subsample", .usual = "1"},
    {.names = "pos_bagging_fraction pos_bagging pos_sub_row pos_subsample", .usual = "1"},
    {.names = "neg_bagging_fraction neg_bagging neg_sub_row neg_subsample", .usual = "1"},
    {.names = "bagging_freq subsample_freq", .usual = "0"},
    {.names = "bagging_by_query", .usual = "0"},
    {.names = "feature_fraction sub_feature colsample_bytree", .usual = "1"},
    {.names = "feature_fraction_bynode colsample_bynode sub_feature_bynode", .usual = "1"},
    {.names = "extra_trees extra_tree", .usual = "0"},
    {.names = "max_delta_step max_leaf_output max_tree_output", .usual = "0"},
    {.names = "lambda_l1 reg_alpha l1_regularization", .usual = "0"},
    {.names = "min_gain_to_split min_split_gain", .usual = "0"},
    {.names = "path_smooth", .usual = "0"},
    {.names = "linear_tree linear_trees", .usual = "0"},
    {.names = "linear_lambda", .usual = "0"},
    {.names = "drop_rate rate_drop", .usual = "0.1"},
    {.names = "max_drop", .usual = "50"},
    {.names = "skip_drop", .usual = "0.5"},
    {.names = "xgboost_dart_mode", .usual = "0"},
    {.names = "uniform_drop", .usual = "0"},
    {.names = "top_rate", .usual = "0.2"},
    {.names = "other_rate", .usual = "0.1"},
    {.names = "min_data_per_group", .usual = "100"},
    {.names = "max_cat_threshold", .usual = "32"},
    {.names = "cat_l2", .usual = "10"},
    {.names = "cat_smooth", .usual = "10"},
    {.names = "max_cat_to_onehot", .usual = "4"},
    {.names = "monotone_constraints mc monotonic_cst monotone_constraint", .usual = ""},
    {.names = "monotone_constraints_method mc_method monotone_constraining_method", .usual = "basic"},
    {.names = "monotone_penalty mc_penalty ms_penalty monotone_splits_penalty", .usual = "0"},
    {.names = "interaction_constraints", .usual = ""},
    {.names = "feature_contri fc fp feature_contrib feature_penalty", .usual = ""},
    {.names = "cegb_tradeoff", .usual = "1"},
    {.names = "cegb_penalty_split", .usual = "0"},
    {.names = "cegb_penalty_feature_lazy", .usual = ""},
    {.names = "cegb_penalty_feature_coupled", .usual = ""},
    {.names = "use_quantized_grad", .usual = "0"},
    {.names = "num_grad_quant_bins", .usual = "4"},
    {.names = "quant_train_renew_leaf", .usual = "0"},
    {.names = "stochastic_rounding", .usual = "1"},
    {.names = "max_bin_by_feature", .usual = ""},
    {.names = "use_missing", .usual = "1"},
    {.names = "zero_as_missing", .usual = "0"},
    {.names = "is_unbalance unbalance unbalanced_sets", .usual = "0"},
    {.names = "scale_pos_weight", .usual = "1"},
    {.names = "sigmoid", .usual = "1"},
    {.names = "reg_sqrt", .usual = "0"},
    {.names = "alpha", .usual = "0.9"},
    {.names = "fair_c", .usual = "1"},
    {.names = "poisson_max_delta_step", .usual = "0.7"},
    {.names = "tweedie_variance_power", .usual = "1.5"},

    {.names = "seed random_seed random_state", .usual = "0", .role = ROLE_SPEED},
    {.names = "bagging_seed bagging_fraction_seed", .usual = "3", .role = ROLE_SPEED},
    {.names = "data_random_seed data_seed", .usual = "1", .role = ROLE_SPEED},
    {.names = "feature_fraction_seed", .usual = "2", .role = ROLE_SPEED},
    {.names = "drop_seed", .usual = "4", .role = ROLE_SPEED},
    {.names = "objective_seed", .usual = "5", .role = ROLE_SPEED},
    {.names = "extra_seed", .usual = "6", .role = ROLE_SPEED},
    {.names = "boost_from_average", .usual = "1", .role = ROLE_SPEED},
    {.names = "deterministic", .usual = "0", .role = ROLE_SPEED},
    {.names = "force_col_wise", .usual = "0", .role = ROLE_SPEED},
    {.names = "force_row_wise", .usual = "0", .role = ROLE_SPEED},
    {.names = "histogram_pool_size hist_pool_size", .usual = "-1", .role = ROLE_SPEED},
    {.names = "min_data_in_bin", .usual = "3", .role = ROLE_SPEED},
    {.names = "bin_construct_sample_cnt subsample_for_bin", .usual = "200000", .role = ROLE_SPEED},
    {.names = "is_enable_sparse sparse is_sparse enable_sparse", .usual = "1", .role = ROLE_SPEED},
    {.names = "enable_bundle bundle is_enable_bundle", .usual = "1", .role = ROLE_SPEED},
    {.names = "feature_pre_filter", .usual = "1", .role = ROLE_SPEED},
    {.names = "gpu_use_dp", .usual = "0", .role = ROLE_SPEED},

    {.names = "device_type device", .usual = "cpu", .role = ROLE_DEVICE},
    {.names = "gpu_platform_id", .usual = "-1", .role = ROLE_DEVICE},
    {.names = "gpu_device_id", .usual = "-1", .role = ROLE_DEVICE},
    {.names = "gpu_device_id_list", .usual = "", .role = ROLE_DEVICE},
    {.names = "num_gpu", .usual = "1", .role = ROLE_DEVICE},

    {.names = "early_stopping_round early_stopping n_iter_no_change early_stopping_rounds",
     .usual = "0", .role = ROLE_UNSUPPORTED},
    {.names = "class_weight", .role = ROLE_UNSUPPORTED},
    {.names = "weight_column weight", .role = ROLE_UNSUPPORTED},
    {.names = "group_column group query group_id query_id query_column", .role = ROLE_UNSUPPORTED},
    {.names = "ignore_column blacklist ignore_feature", .role = ROLE_UNSUPPORTED},
    {.names = "label_column label", .role = ROLE_UNSUPPORTED},
    {.names = "data train train_data data_filename train_data_file", .role = ROLE_UNSUPPORTED},
    {.names = "input_model model_in model_input", .role = ROLE_UNSUPPORTED},
    {.names = "config config_file", .role = ROLE_UNSUPPORTED},
    {.names = "parser_config_file", .role = ROLE_UNSUPPORTED},
    {.names = "forcedbins_filename", .role = ROLE_UNSUPPORTED},
    {.names = "forcedsplits_filename fs forced_splits forced_splits_file forced_splits_filename",
     .role = ROLE_UNSUPPORTED},
    {.names = "tree_learner tree tree_type tree_learner_type", .usual = "serial", .role = ROLE_UNSUPPORTED},
    {.names = "num_machines num_machine", .usual = "1", .role = ROLE_UNSUPPORTED},
    {.names = "machines nodes workers", .role = ROLE_UNSUPPORTED},
    {.names = "machine_list_filename mlist machine_list machine_list_file", .role = ROLE_UNSUPPORTED},

    {.names = "verbosity verbose", .role = ROLE_NO_EFFECT},
    {.names = "metric metrics metric_types", .role = ROLE_NO_EFFECT},
    {.names = "eval_at map_at ndcg_at map_eval_at ndcg_eval_at", .role = ROLE_NO_EFFECT},
    {.names = "metric_freq output_freq", .role = ROLE_NO_EFFECT},
    {.names = "is_provide_training_metric train_metric training_metric is_training_metric", .role = ROLE_NO_EFFECT},
    {.names = "valid test test_data valid_data test_data_file valid_data_file valid_filenames", .role = ROLE_NO_EFFECT},
    {.names = "task task_type", .role = ROLE_NO_EFFECT},
    {.names = "header has_header", .role = ROLE_NO_EFFECT},
    {.names = "two_round two_round_loading use_two_round_loading", .role = ROLE_NO_EFFECT},
    {.names = "pre_partition is_pre_partition", .role = ROLE_NO_EFFECT},
    {.names = "save_binary is_save_binary is_save_binary_file", .role = ROLE_NO_EFFECT},
    {.names = "output_model model_out model_output", .role = ROLE_NO_EFFECT},
    {.names = "snapshot_freq save_period", .role = ROLE_NO_EFFECT},
    {.names = "convert_model convert_model_file", .role = ROLE_NO_EFFECT},
    {.names = "output_result name_pred pred_name predict_name predict_result prediction_name "
              "prediction_result", .role = ROLE_NO_EFFECT},
    {.names = "predict_raw_score raw_score predict_rawscore is_predict_raw_score", .role = ROLE_NO_EFFECT},
    {.names = "predict_leaf_index leaf_index is_predict_leaf_index", .role = ROLE_NO_EFFECT},
    {.names = "predict_contrib contrib is_predict_contrib", .role = ROLE_NO_EFFECT},
    {.names = "local_listen_port port local_port", .role = ROLE_NO_EFFECT},
    {.names = "top_k topk", .role = ROLE_NO_EFFECT},
    {0},
};

static const struct known_objective known_objectives[] = {
    {.names = "regression regression_l2 l2 mean_squared_error mse l2_root root_mean_squared_error rmse",
     .objective = OBJECTIVE_REGRESSION, .is_ours = true},
    {.names = "regression_l1 l1 mean_absolute_error mae huber fair poisson quantile mape "
              "mean_absolute_percentage_error gamma tweedie", .objective = OBJECTIVE_REGRESSION},
    {.names = "binary", .objective = OBJECTIVE_BINARY, .is_ours = true},
    {.names = "cross_entropy xentropy cross_entropy_lambda xentlambda", .suits_several = true},
    {.names = "multiclass softmax multiclassova multiclass_ova ova ovr", .objective = OBJECTIVE_MULTICLASS},
    {.names = "lambdarank rank_xendcg xendcg xe_ndcg xe_ndcg_mart xendcg_mart custom none null na",
     .is_unsupported = true},
    {0},
};
/* clang-format on */

static const char *python_call(const struct case_spec *spec)
{
    const char *categories = case_categories(spec);
    return text_format("data = lightgbm.Dataset(X, y%s)\n"
                       "model = lightgbm.train(params, data, num_boost_round=%u)",
                       categories ? text_format(", categorical_feature=[%s]", categories) : "",
                       spec->training.trees);
}

const struct vocabulary lightgbm_vocabulary = {
    .library = "LightGBM",
    .settings = settings,
    .objectives = known_objectives,
    .without_effect = "importance_type silent first_metric_only early_stopping_min_delta time_out "
                      "saved_feature_importance_type refit_decay_rate precise_float_parser "
                      "multi_error_top_k auc_mu_weights label_gain lambdarank_truncation_level "
                      "lambdarank_norm lambdarank_position_bias_regularization "
                      "convert_model_language start_iteration_predict num_iteration_predict "
                      "predict_disable_shape_check pred_early_stop pred_early_stop_freq "
                      "pred_early_stop_margin",
    .no_depth_limit = "-1",
    .python_call = python_call,
};
