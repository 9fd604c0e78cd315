/* XGBoost 1.7 to 3.x through its C API, with a QuantileDMatrix unless the user's tree method cannot
 * take one. On CUDA the table is first copied to the GPU, so that the bins are made there. */
#include "base/os/embed.h"
#include "base/os/library.h"
#include "base/text.h"
#include "bench/engines/cuda.h"
#include "bench/engines/outside.h"

#include <inttypes.h>
#include <jansson.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static struct api {
    void (*BoostVersion)(int *major, int *minor, int *patch);
    int (*BuildInfo)(const char **json);
    const char *(*BGetLastError)(void);
    int (*BRegisterLogCallback)(void (*log)(const char *));
    int (*ProxyDMatrixCreate)(void **proxy);
    int (*ProxyDMatrixSetDataDense)(void *proxy, const char *array);
    int (*ProxyDMatrixSetDataCudaArrayInterface)(void *proxy, const char *array);
    int (*DMatrixSetInfoFromInterface)(void *matrix, const char *field, const char *array);
    int (*DMatrixSetStrFeatureInfo)(void *matrix, const char *field, const char **values,
                                    uint64_t count);
    int (*QuantileDMatrixCreateFromCallback)(void *state, void *proxy, void *like,
                                             void (*reset)(void *), int (*next)(void *),
                                             const char *config, void **matrix);
    int (*DMatrixCreateFromDense)(const char *array, const char *config, void **matrix);
    int (*DMatrixFree)(void *matrix);
    int (*BoosterCreate)(void *const *matrices, uint64_t count, void **booster);
    int (*BoosterSetParam)(void *booster, const char *name, const char *value);
    int (*BoosterSetStrFeatureInfo)(void *booster, const char *field, const char **values,
                                    uint64_t count);
    int (*BoosterBoostedRounds)(void *booster, int *rounds);
    int (*BoosterUpdateOneIter)(void *booster, int round, void *matrix);
    int (*BoosterPredictFromDMatrix)(void *booster, void *matrix, const char *config,
                                     const uint64_t **shape, uint64_t *dimensions,
                                     const float **outputs);
    int (*BoosterPredictFromDense)(void *booster, const char *array, const char *config,
                                   void *proxy, const uint64_t **shape, uint64_t *dimensions,
                                   const float **outputs);
    int (*BoosterSaveJsonConfig)(void *booster, uint64_t *length, const char **json);
    int (*BoosterDumpModelEx)(void *booster, const char *names, int with_statistics,
                              const char *format, uint64_t *trees, const char ***dumps);
    int (*BoosterFree)(void *booster);
} xg;

#define SYMBOL(name)                                                                               \
    {                                                                                              \
        "XG" #name, offsetof(struct api, name), false                                              \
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
    SYMBOL(BoosterSetParam),
    SYMBOL(BoosterSetStrFeatureInfo),
    SYMBOL(BoosterBoostedRounds),
    SYMBOL(BoosterUpdateOneIter),
    SYMBOL(BoosterPredictFromDMatrix),
    SYMBOL(BoosterPredictFromDense),
    SYMBOL(BoosterSaveJsonConfig),
    SYMBOL(BoosterDumpModelEx),
    SYMBOL(BoosterFree),
};

#define CALL(name, ...)                                                                            \
    (xg.name(__VA_ARGS__) == 0 || FAIL(error, ERROR_FAILED, "XG" #name ": %s", xg.BGetLastError()))

enum { JSON_SIZE = 256 };

struct xgboost {
    struct case_spec spec;
    const char *library;
    int version[3];
    const char *gpu_name; /* set if the library has CUDA and there is a GPU */
    void *matrix, *booster;
    int rounds;
    json_t *settings; /* of the training that is loaded */
    bool is_linear;
    const char *as_values, *as_margins; /* how to predict */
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

/* NumPy's array interface. With no columns it describes a vector. */
static void describe_array(char json[JSON_SIZE], uint64_t address, size_t rows, size_t columns)
{
    char shape[64];
    snprintf(shape, sizeof shape, columns ? "%zu,%zu" : "%zu", rows, columns);
    snprintf(json, JSON_SIZE,
             "{\"data\":[%" PRIu64 ",true],\"shape\":[%s],\"typestr\":\"<f4\",\"version\":3}",
             address, shape);
}

/* The value that stands for a cell with nothing in it, in JSON as XGBoost reads it. With 0 it keeps
 * only the other cells, as it does of a sparse matrix. */
static const char *missing_value(const struct xgboost *self)
{
    double value = value_to_number(json_object_get(self->settings, "missing"));
    return isnan(value) ? "NaN" : text_format("%.9e", value);
}

static bool check_missing_value(const struct xgboost *self, struct error *error)
{
    const json_t *value = json_object_get(self->settings, "missing");
    return !value || !isnan(value_to_number(value)) ||
           text_equal_any_case(value_to_text(value), "nan") ||
           FAIL(error, ERROR_FAILED, "missing is not a number");
}

/* A matrix needs to know them for training, and a booster for its dump. */
enum handle_kind { OF_MATRIX, OF_BOOSTER };

static bool mark_categories(void *handle, enum handle_kind kind, const struct case_spec *spec,
                            struct error *error)
{
    const char *rest = case_categories(spec);
    const char **types = rest ? allocate(spec->columns, sizeof *types, error) : NULL;
    if (!types)
        return !rest;
    for (size_t i = 0; i < spec->columns; i++)
        types[i] = "q";
    while (rest) {
        size_t column = strtoul(text_split(&rest, ','), NULL, 10);
        if (column < spec->columns)
            types[column] = "c";
    }
    bool ok = kind == OF_MATRIX
                  ? CALL(DMatrixSetStrFeatureInfo, handle, "feature_type", types, spec->columns)
                  : CALL(BoosterSetStrFeatureInfo, handle, "feature_type", types, spec->columns);
    free(types);
    return ok;
}

/* An iterator over one batch: the whole table. */
struct feed {
    const struct case_spec *spec;
    void *proxy;
    char values[JSON_SIZE], targets[JSON_SIZE];
    bool on_gpu, given;
    struct error *error;
};

static void rewind_feed(void *state)
{
    ((struct feed *)state)->given = false;
}

static int feed_table(void *state)
{
    struct feed *feed = state;
    struct error *error = feed->error;
    if (feed->given)
        return 0;
    feed->given = true;
    return (feed->on_gpu ? CALL(ProxyDMatrixSetDataCudaArrayInterface, feed->proxy, feed->values)
                         : CALL(ProxyDMatrixSetDataDense, feed->proxy, feed->values)) &&
           CALL(DMatrixSetInfoFromInterface, feed->proxy, "label", feed->targets) &&
           mark_categories(feed->proxy, OF_MATRIX, feed->spec, error);
}

static bool make_quantile_matrix(struct xgboost *self, const struct table *table,
                                 struct error *error)
{
    double bins = vocabulary_number(&xgboost_vocabulary, self->settings, ROLE_BINS);
    if (!(bins >= 0 && bins <= INT32_MAX))
        return FAIL(error, ERROR_FAILED, "max_bin is not a number of bins");
    struct feed feed = {.spec = &self->spec, .on_gpu = self->gpu_name != NULL, .error = error};
    uint64_t copy = feed.on_gpu ? cuda_upload(table->values,
                                              table->rows * table->columns * sizeof(float), error)
                                : 0;
    describe_array(feed.values, feed.on_gpu ? copy : (uintptr_t)table->values, table->rows,
                   table->columns);
    describe_array(feed.targets, (uintptr_t)table->targets, table->rows, 0);
    char config[JSON_SIZE];
    snprintf(config, sizeof config, "{\"missing\":%s,\"nthread\":%u,\"max_bin\":%u}",
             missing_value(self), self->spec.threads, (unsigned)bins);
    bool ok = (copy || !feed.on_gpu) && CALL(ProxyDMatrixCreate, &feed.proxy) &&
              CALL(QuantileDMatrixCreateFromCallback, &feed, feed.proxy, NULL, rewind_feed,
                   feed_table, config, &self->matrix);
    if (feed.proxy)
        xg.DMatrixFree(feed.proxy);
    cuda_free(copy);
    return ok && error->kind == ERROR_NONE;
}

static bool make_plain_matrix(const struct xgboost *self, const struct table *table, void **matrix,
                              struct error *error)
{
    char array[JSON_SIZE];
    char config[JSON_SIZE];
    describe_array(array, (uintptr_t)table->values, table->rows, table->columns);
    snprintf(config, sizeof config, "{\"missing\":%s,\"nthread\":%u}", missing_value(self),
             self->spec.threads);
    return CALL(DMatrixCreateFromDense, array, config, matrix);
}

/* Before 2.0, XGBoost's own choice of method is not hist. */
static bool trains_on_bins(const struct xgboost *self)
{
    const json_t *method = json_object_get(self->settings, "tree_method");
    if (self->is_linear || json_object_get(self->settings, "updater"))
        return false;
    if (!method || value_equals(method, "auto"))
        return self->version[0] >= 2;
    return value_equals(method, "hist") || value_equals(method, "gpu_hist");
}

static bool make_matrix(struct xgboost *self, const struct table *table, struct error *error)
{
    if (trains_on_bins(self))
        return make_quantile_matrix(self, table, error);
    char targets[JSON_SIZE];
    describe_array(targets, (uintptr_t)table->targets, table->rows, 0);
    return make_plain_matrix(self, table, &self->matrix, error) &&
           CALL(DMatrixSetInfoFromInterface, self->matrix, "label", targets) &&
           mark_categories(self->matrix, OF_MATRIX, &self->spec, error);
}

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

static json_t *settings_for(const struct case_spec *spec, double mean_target,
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

static const char *all_parameters(const json_t *settings)
{
    return text_format("validate_parameters=1 %s", settings_to_words(settings));
}

static bool set_parameters(struct xgboost *self, struct error *error)
{
    for (const char *rest = all_parameters(self->settings); !text_is_empty(rest);) {
        const char *word = text_split(&rest, ' ');
        bool is_of_matrix = text_equal(setting_name(word), "missing");
        if (!is_of_matrix &&
            !CALL(BoosterSetParam, self->booster, setting_name(word), setting_text(word)))
            return false;
    }
    return true;
}

enum prediction_type { AS_VALUES, AS_MARGINS };

static const char *prediction_config(const struct xgboost *self, enum prediction_type type)
{
    return text_format("{\"type\":%d,\"training\":false,\"iteration_begin\":0,\"iteration_end\":0,"
                       "\"strict_shape\":false,\"missing\":%s,\"cache_id\":0}",
                       (int)type, missing_value(self));
}

static bool load(void *state, const struct table *table, const struct training *training,
                 struct error *error)
{
    struct xgboost *self = state;
    self->spec.training = *training;
    double mean_target = training->objective == OBJECTIVE_REGRESSION ? table_mean_target(table) : 0;
    self->settings = settings_for(&self->spec, mean_target, self->gpu_name && self->version[0] < 2);
    self->is_linear = value_equals(json_object_get(self->settings, "booster"), "gblinear");
    self->as_values = prediction_config(self, AS_VALUES);
    self->as_margins = prediction_config(self, AS_MARGINS);
    /* Asking for the rounds makes the booster configure itself, which belongs to preparing. */
    return check_missing_value(self, error) && make_matrix(self, table, error) &&
           CALL(BoosterCreate, &self->matrix, 1, &self->booster) && set_parameters(self, error) &&
           mark_categories(self->booster, OF_BOOSTER, &self->spec, error) &&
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
        make_plain_matrix(self, table, &matrix, error) &&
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
    describe_array(array, (uintptr_t)table->values, table->rows, table->columns);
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
    json_t *settings = settings_for(spec, 0, false);
    const char *words = all_parameters(settings);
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
