/* XGBoost 1.7 to 3.x through its C API. */
#include "bench/engines/xgboost.h"

#include "base/os/embed.h"
#include "base/os/library.h"
#include "base/text.h"
#include "bench/engines/cuda.h"

#include <jansson.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct xgboost_api xg;

#define SYMBOL(name)                                                                               \
    {                                                                                              \
        "XG" #name, offsetof(struct xgboost_api, name), false                                      \
    }
static const struct symbol symbols[] = {
    SYMBOL(BoostVersion),
    SYMBOL(BuildInfo),
    SYMBOL(BGetLastError),
    SYMBOL(BRegisterLogCallback),
    SYMBOL(ProxyDMatrixCreate),
    SYMBOL(ProxyDMatrixSetDataDense),
    SYMBOL(ProxyDMatrixSetDataCudaArrayInterface),
    SYMBOL(DMatrixSetInfoFromInterface),
    SYMBOL(DMatrixSetStrFeatureInfo),
    SYMBOL(QuantileDMatrixCreateFromCallback),
    SYMBOL(DMatrixCreateFromDense),
    SYMBOL(DMatrixFree),
    SYMBOL(BoosterCreate),
    {"XGBoosterSetParam", offsetof(struct xgboost_api, BoosterSetParam), true},
    {"XGBoosterSetParams", offsetof(struct xgboost_api, BoosterSetParams), true},
    SYMBOL(BoosterSetStrFeatureInfo),
    SYMBOL(BoosterBoostedRounds),
    SYMBOL(BoosterUpdateOneIter),
    SYMBOL(BoosterPredictFromDMatrix),
    SYMBOL(BoosterPredictFromDense),
    SYMBOL(BoosterSaveJsonConfig),
    SYMBOL(BoosterDumpModelEx),
    SYMBOL(BoosterFree),
};

/* The log callback has no context argument. */
static char unused_parameters[JSON_SIZE];

static void log_message(const char *message)
{
    const char *complaint = strstr(message, "Parameters: {");
    if (complaint)
        snprintf(unused_parameters, sizeof unused_parameters, "%.*s", (int)strcspn(complaint, "\n"),
                 complaint);
    fprintf(stderr, "%s\n", message);
}

static bool is_built_with_cuda(void)
{
    const char *text = NULL;
    json_t *info = xg.BuildInfo(&text) == 0 ? json_loads(text, 0, NULL) : NULL;
    bool has_cuda = json_is_true(json_object_get(info, "USE_CUDA"));
    json_decref(info);
    return has_cuda;
}

static void *open_xgboost(const struct case_spec *spec, struct gbt_profile *profile,
                          struct error *error)
{
    (void)profile;
    const char *library = outside_open(spec, symbols, COUNT_OF(symbols), &xg, error);
    struct xgboost *self = library ? allocate(1, sizeof *self, error) : NULL;
    if (!self)
        return NULL;
    *self = (struct xgboost){.spec = *spec, .library = library};
    xg.BoostVersion(&self->version[0], &self->version[1], &self->version[2]);
    xg.BRegisterLogCallback(log_message);
    /* Without CUDA the library is still asked for it, to see what it does then. */
    struct error no_gpu = {0};
    if (!case_is_on_cpu(spec) && is_built_with_cuda() && !cuda_open(&self->gpu_name, &no_gpu))
        fprintf(stderr, "%s\n", no_gpu.message);
    return self;
}

static const char *read_version(const struct case_spec *spec, struct error *error)
{
    int version[3];
    if (!outside_open(spec, symbols, COUNT_OF(symbols), &xg, error))
        return NULL;
    xg.BoostVersion(&version[0], &version[1], &version[2]);
    return text_format("%d.%d.%d", version[0], version[1], version[2]);
}

enum prediction_type { AS_VALUES, AS_MARGINS };

static const char *prediction_config(const struct xgboost *self, enum prediction_type type)
{
    return text_format("{\"type\":%d,\"training\":false,\"iteration_begin\":0,\"iteration_end\":0,"
                       "\"strict_shape\":false,\"missing\":%s,\"cache_id\":0}",
                       (int)type, xgboost_missing_value(self));
}

static bool load(void *state, const struct table *table, const struct training *training,
                 struct error *error)
{
    struct xgboost *self = state;
    self->spec.training = *training;
    double mean_target = training->objective == OBJECTIVE_REGRESSION ? table_mean_target(table) : 0;
    self->settings =
        xgboost_settings_for(&self->spec, mean_target, self->gpu_name && self->version[0] < 2);
    self->is_linear = value_equals(json_object_get(self->settings, "booster"), "gblinear");
    self->as_values = prediction_config(self, AS_VALUES);
    self->as_margins = prediction_config(self, AS_MARGINS);
    /* Asking for the rounds makes the booster configure itself, which belongs to preparing. */
    return xgboost_make_matrix(self, table, error) &&
           CALL(BoosterCreate, &self->matrix, 1, &self->booster) &&
           xgboost_set_parameters(self, error) &&
           xgboost_mark_categories(self->booster, OF_BOOSTER, &self->spec, error) &&
           CALL(BoosterBoostedRounds, self->booster, &self->rounds);
}

static bool boost(void *state, unsigned rounds, struct error *error)
{
    struct xgboost *self = state;
    for (unsigned i = 0; i < rounds; i++)
        if (!CALL(BoosterUpdateOneIter, self->booster, self->rounds++, self->matrix))
            return false;
    return !self->gpu_name || cuda_finish(error);
}

/* The margin of a regression may be a logarithm, as with count:poisson. */
static bool predict(void *state, const struct table *table, struct predictions *predictions,
                    struct error *error)
{
    struct xgboost *self = state;
    const char *config =
        self->spec.training.objective == OBJECTIVE_REGRESSION ? self->as_values : self->as_margins;
    void *matrix = NULL;
    const uint64_t *shape = NULL;
    uint64_t dimensions = 0;
    const float *found = NULL;
    bool ok =
        xgboost_make_plain_matrix(self, table, &matrix, error) &&
        CALL(BoosterPredictFromDMatrix, self->booster, matrix, config, &shape, &dimensions, &found);
    size_t per_row = 1;
    for (uint64_t i = 1; ok && i < dimensions; i++)
        per_row *= shape[i];
    double *outputs = ok ? predictions_reserve(predictions, table->rows, per_row, error) : NULL;
    for (size_t i = 0; outputs && i < table->rows * per_row; i++)
        outputs[i] = (double)found[i];
    if (matrix)
        xg.DMatrixFree(matrix);
    return outputs != NULL;
}

/* In place where it can be, as with predict() of the scikit-learn interface. */
static bool serve(void *state, const struct table *table, struct error *error)
{
    struct xgboost *self = state;
    if (self->gpu_name || self->is_linear) {
        struct predictions unused = {0};
        bool ok = predict(self, table, &unused, error);
        free(unused.values);
        return ok;
    }
    char array[JSON_SIZE];
    xgboost_describe_array(array, (uintptr_t)table->values, table->rows, table->columns);
    const uint64_t *shape = NULL;
    uint64_t dimensions = 0;
    const float *found = NULL;
    return CALL(BoosterPredictFromDense, self->booster, array, self->as_values, NULL, &shape,
                &dimensions, &found);
}

/* A library that cannot use the GPU may say nothing, but its saved configuration tells. */
static bool read_device(const struct xgboost *self, struct description *used, struct error *error)
{
    uint64_t length = 0;
    const char *text = NULL;
    if (!CALL(BoosterSaveJsonConfig, self->booster, &length, &text))
        return false;
    json_t *config = json_loadb(text, length, 0, NULL);
    json_t *general = json_object_get(json_object_get(config, "learner"), "generic_param");
    const char *old_style = json_string_value(json_object_get(general, "gpu_id"));
    bool on_gpu = text_starts_with(json_string_value(json_object_get(general, "device")), "cuda") ||
                  (old_style && !text_equal(old_style, "-1"));
    used->device = on_gpu ? text_or(self->gpu_name, CUDA_DEVICE) : CPU_DEVICE;
    json_decref(config);
    return true;
}

static bool describe(void *state, struct description *used, struct error *error)
{
    struct xgboost *self = state;
    uint64_t trees = 0;
    const char **dumps = NULL;
    if (!read_device(self, used, error) ||
        !CALL(BoosterDumpModelEx, self->booster, "", 0, "text", &trees, &dumps))
        return false;
    struct tree_sizes sizes = {.trees = (double)trees};
    for (uint64_t tree = 0; tree < trees; tree++) /* a line a node, indented by its depth */
        for (const char *line = dumps[tree]; *line;
             line += strcspn(line, "\n"), line += *line != '\0') {
            sizes.depth = fmax(sizes.depth, (double)strspn(line, "\t"));
            sizes.leaves += text_starts_with(line + strcspn(line, ":"), ":leaf=");
        }
    if (!self->is_linear)
        outside_describe_trees(sizes, used);
    used->settings = value_to_json(self->settings);
    used->version = text_format("%d.%d.%d", self->version[0], self->version[1], self->version[2]);
    used->library = self->library;
    used->complaint = *unused_parameters ? text_copy(unused_parameters) : NULL;
    return true;
}

static void unload(void *state)
{
    struct xgboost *self = state;
    if (self->booster)
        xg.BoosterFree(self->booster);
    if (self->matrix)
        xg.DMatrixFree(self->matrix);
    json_decref(self->settings);
    self->booster = self->matrix = self->settings = NULL;
}

static const char *reproducer_parameters(const struct case_spec *spec, struct opencl_place place)
{
    (void)place;
    json_t *settings = xgboost_settings_for(spec, 0, false);
    const char *words = xgboost_parameter_words(settings);
    json_decref(settings);
    return words;
}

EMBED_TEXT(xgboost_reproducer_code, "bench/engines/xgboost.inc");

static const struct engine_reproducer reproducer = {
    .code = xgboost_reproducer_code,
    .argument = "'NAME=VALUE ...' for the library",
    .parameters = reproducer_parameters,
};

const struct engine xgboost_engine = {
    .name = "xgboost",
    .runs_on_cpu = true,
    .runs_on_cuda = true,
    .library_file = XGBOOST_FILE,
    .python_package = "xgboost",
    .estimate_memory = outside_estimate_memory,
    .reproducer = &reproducer,
    .read_version = read_version,
    .vocabulary = &xgboost_vocabulary,
    .open = open_xgboost,
    .load = load,
    .boost = boost,
    .predict = predict,
    .serve = serve,
    .describe = describe,
    .unload = unload,
    .close = free,
};
