/* The settings of scikit-learn's histogram boosting, from version 1.0. */
#include "bench/engines/python_engine.h"

/* clang-format off */
static const struct known_setting settings[] = {
    {.names = "loss", .role = ROLE_OBJECTIVE},
    {.names = "max_iter", .usual = "100", .role = ROLE_ROUNDS},
    {.names = "max_depth", .usual = "None", .role = ROLE_DEPTH},
    {.names = "max_leaf_nodes", .usual = "31", .role = ROLE_LEAVES},
    {.names = "max_bins", .usual = "255", .role = ROLE_BINS},
    {.names = "learning_rate", .usual = "0.1", .role = ROLE_RATE},
    {.names = "l2_regularization", .usual = "0", .role = ROLE_L2},
    {.names = "categorical_features", .usual = "from_dtype", .role = ROLE_CATEGORIES},

    {.names = "min_samples_leaf", .usual = "20"},
    {.names = "early_stopping", .usual = "auto"},
    {.names = "max_features", .usual = "1"},
    {.names = "monotonic_cst"},
    {.names = "interaction_cst"},
    {.names = "class_weight"},
    {.names = "quantile"},

    {.names = "random_state", .role = ROLE_SPEED},
    {.names = "scoring", .usual = "loss", .role = ROLE_SPEED},
    {.names = "validation_fraction", .usual = "0.1", .role = ROLE_SPEED},
    {.names = "n_iter_no_change", .usual = "10", .role = ROLE_SPEED},
    {.names = "tol", .usual = "1e-7", .role = ROLE_SPEED},
    {0},
};

static const struct known_objective known_objectives[] = {
    {.names = "squared_error absolute_error gamma poisson quantile least_squares "
              "least_absolute_deviation", .objective = OBJECTIVE_REGRESSION},
    {.names = "log_loss auto binary_crossentropy categorical_crossentropy", .suits_several = true},
    {0},
};
/* clang-format on */

static const char *python_call(const struct case_spec *spec)
{
    bool is_regression = spec->training.objective == OBJECTIVE_REGRESSION;
    return text_format("model = HistGradientBoosting%s(**params, max_iter=%u)\n"
                       "model.fit(X, y)  # with OMP_NUM_THREADS=%u",
                       is_regression ? "Regressor" : "Classifier", spec->training.trees,
                       spec->threads);
}

const struct vocabulary sklearn_vocabulary = {
    .library = "scikit-learn",
    .settings = settings,
    .objectives = known_objectives,
    .without_effect = "verbose warm_start",
    .no_depth_limit = "None",
    .word_for_null = "None",
    .python_call = python_call,
};
