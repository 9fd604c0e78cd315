/* Turns a case into XGBoost's parameters, and sets them. */
#include "base/text.h"
#include "bench/engines/xgboost.h"

#include <stdlib.h>

static const struct parameter_name parameter_names[] = {
    {"max_depth", IN_SPEC(training.depth)},
    {"max_bin", IN_SPEC(training.bins)},
    {"eta", IN_SPEC(training.rate)},
    {"lambda", IN_SPEC(training.l2)},
    {"min_child_weight", IN_SPEC(training.min_child_weight)},
    {"seed", IN_SPEC(training.seed)},
    {0},
};

static const char *objective_parameters(const struct training *training)
{
    if (training->objective == OBJECTIVE_MULTICLASS)
        return text_format("objective=multi:softprob num_class=%u", training->classes);
    return training->objective == OBJECTIVE_BINARY ? "objective=binary:logistic"
                                                   : "objective=reg:squarederror";
}

/* Before 2.0 the tree method also named the device, and saved settings may still do so. */
static void choose_device(json_t *settings, const struct case_spec *spec, bool has_old_gpu_support)
{
    const json_t *method = json_object_get(settings, "tree_method");
    if (spec->settings && value_equals(method, "gpu_hist"))
        settings_add_words(settings, "tree_method=hist");
    if (case_is_on_cpu(spec))
        return;
    json_t *device = json_object();
    settings_add_words(device, has_old_gpu_support ? "gpu_id=0" : "device=cuda");
    json_object_update_missing(settings, device);
    json_decref(device);
    method = json_object_get(settings, "tree_method");
    if (has_old_gpu_support &&
        (!method || value_equals(method, "hist") || value_equals(method, "auto")))
        settings_add_words(settings, "tree_method=gpu_hist");
}

/* It reads a list as (1,0,-1), and a list of lists as JSON. */
static void write_lists(json_t *settings)
{
    const char *name = NULL;
    json_t *value = NULL;
    json_object_foreach (settings, name, value) {
        bool is_nested = json_is_array(json_array_get(value, 0));
        if (json_is_array(value))
            json_object_set_new(settings, name,
                                json_sprintf(is_nested ? "[%s]" : "(%s)", value_to_text(value)));
    }
}

json_t *xgboost_settings_for(const struct case_spec *spec, double mean_target,
                             bool has_old_gpu_support)
{
    bool is_regression = spec->training.objective == OBJECTIVE_REGRESSION;
    json_t *settings = outside_settings(
        &xgboost_vocabulary, spec,
        text_format("%s nthread=%u", objective_parameters(&spec->training), spec->threads),
        text_format("tree_method=hist %s base_score=%.9g",
                    outside_name_parameters(parameter_names, spec),
                    is_regression ? mean_target : 0.5));
    choose_device(settings, spec, has_old_gpu_support);
    write_lists(settings);
    return settings;
}

const char *xgboost_parameter_words(const json_t *settings)
{
    return text_format("validate_parameters=1 %s", settings_to_words(settings));
}

static bool set_together(void *booster, json_t *pairs, struct error *error)
{
    json_t *config = json_pack("{sO}", "params", pairs);
    bool ok = CALL(BoosterSetParams, booster, value_to_json(config));
    json_decref(config);
    return ok;
}

static bool set_one_by_one(void *booster, const json_t *pairs, struct error *error)
{
    if (!xg.BoosterSetParam)
        return FAIL(error, ERROR_UNAVAILABLE, "the library has no function XGBoosterSetParams");
    for (size_t i = 0; i < json_array_size(pairs); i++) {
        const json_t *pair = json_array_get(pairs, i);
        if (!CALL(BoosterSetParam, booster, json_string_value(json_array_get(pair, 0)),
                  json_string_value(json_array_get(pair, 1))))
            return false;
    }
    return true;
}

bool xgboost_set_parameters(const struct xgboost *self, struct error *error)
{
    json_t *pairs = json_array();
    for (const char *rest = xgboost_parameter_words(self->settings); !text_is_empty(rest);) {
        const char *word = text_split(&rest, ' ');
        bool is_of_matrix = text_equal(setting_name(word), "missing");
        if (!is_of_matrix)
            json_array_append_new(pairs, json_pack("[ss]", setting_name(word), setting_text(word)));
    }
    bool ok = xg.BoosterSetParams ? set_together(self->booster, pairs, error)
                                  : set_one_by_one(self->booster, pairs, error);
    json_decref(pairs);
    return ok;
}
