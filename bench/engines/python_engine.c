#include "bench/engines/python_engine.h"

#include "base/text.h"
#include "bench/engines/cuda.h"
#include "bench/engines/python.h"

#include <math.h>
#include <stdlib.h>

static json_t *start_library(const struct case_spec *spec, bool on_gpu, struct error *error)
{
    return python_ask("engine.start", json_pack("[sib]", spec->engine, (int)spec->threads, on_gpu),
                      error);
}

static const char *text_in(const json_t *object, const char *key)
{
    return text_copy(json_string_value(json_object_get(object, key)));
}

const char *python_engine_read_version(const struct case_spec *spec, struct error *error)
{
    json_t *library = start_library(spec, false, error);
    const char *version = text_in(library, "version");
    json_decref(library);
    return version;
}

static bool open_gpu(struct python_engine *self, struct error *error)
{
    struct error cause = {0};
    if (cuda_open(&self->gpu_name, &cause) && cuda_free_bytes(&self->gpu_free_bytes, &cause))
        return true;
    if (cause.kind == ERROR_FAILED)
        return FAIL(error, ERROR_FAILED, "%s", cause.message);
    return FAIL(error, ERROR_UNAVAILABLE,
                "it needs an NVIDIA GPU and its driver, and CUDA finds none (%s)", cause.message);
}

void *python_engine_open(const struct case_spec *spec, struct gbt_profile *profile,
                         struct error *error)
{
    (void)profile;
    struct python_engine *self = allocate(1, sizeof *self, error);
    if (!self)
        return NULL;
    self->spec = *spec;
    if (case_is_on_cpu(spec) || open_gpu(self, error))
        self->library = start_library(spec, !case_is_on_cpu(spec), error);
    if (self->library)
        return self;
    free(self);
    return NULL;
}

/* Both libraries can go on from a model, but then do much of their work again. */
bool python_engine_takes_all_rounds(void *state)
{
    (void)state;
    return true;
}

static json_t *values_of(const struct table *table)
{
    return json_pack("[oII]", python_address(table->values), (json_int_t)table->rows,
                     (json_int_t)table->columns);
}

bool python_engine_load(struct python_engine *self, const struct table *table, json_t *settings,
                        const char *unshown, struct error *error)
{
    const struct case_spec *spec = &self->spec;
    self->settings = settings;
    json_t *given = json_object();
    settings_add_words(given, unshown);
    json_object_update(given, settings);
    json_t *categories = value_from_text(text_format("[%s]", text_or(case_categories(spec), "")));
    json_t *task =
        json_pack("{sosssisiso}", "settings", given, "objective",
                  objectives[spec->training.objective].name, "classes", (int)spec->training.classes,
                  "threads", (int)spec->threads, "categories", categories);
    return python_do(
        "engine.load",
        json_pack("[sooo]", spec->engine, values_of(table), python_address(table->targets), task),
        error);
}

bool python_engine_boost(void *state, unsigned rounds, struct error *error)
{
    (void)state;
    return python_do("engine.boost", json_pack("[i]", (int)rounds), error);
}

/* Gives the number of outputs that a row really has, or 0 with the error set. */
static size_t try_to_predict(const struct table *table, struct predictions *predictions,
                             size_t per_row, struct error *error)
{
    double *outputs = predictions_reserve(predictions, table->rows, per_row, error);
    if (!outputs)
        return 0;
    json_t *answer = python_ask(
        "engine.predict",
        json_pack("[ooI]", values_of(table), python_address(outputs), (json_int_t)per_row), error);
    size_t found = (size_t)json_integer_value(answer);
    json_decref(answer);
    return found;
}

bool python_engine_predict(void *state, const struct table *table, struct predictions *predictions,
                           struct error *error)
{
    const struct python_engine *self = state;
    size_t expected = training_outputs(&self->spec.training);
    size_t found = try_to_predict(table, predictions, expected, error);
    if (found && found != expected)
        found = try_to_predict(table, predictions, found, error);
    return found > 0;
}

bool python_engine_serve(void *state, const struct table *table, struct error *error)
{
    (void)state;
    return python_do("engine.serve", json_pack("[o]", values_of(table)), error);
}

bool python_engine_describe(void *state, struct description *used, struct error *error)
{
    const struct python_engine *self = state;
    json_t *model = python_ask("engine.describe", json_array(), error);
    if (!model)
        return false;
    struct tree_sizes sizes = {.trees = json_number_value(json_object_get(model, "trees")),
                               .leaves = json_number_value(json_object_get(model, "leaves")),
                               .depth = json_number_value(json_object_get(model, "depth"))};
    outside_describe_trees(sizes, used);
    bool is_on_gpu = json_is_true(json_object_get(model, "is_on_gpu"));
    used->device = is_on_gpu ? text_or(self->gpu_name, CUDA_DEVICE) : CPU_DEVICE;
    used->version = text_in(self->library, "version");
    used->library = text_in(self->library, "library");
    used->settings = value_to_json(self->settings);
    json_decref(model);
    return true;
}

void python_engine_unload(void *state)
{
    struct python_engine *self = state;
    python_do("engine.unload", json_array(), &(struct error){0});
    json_decref(self->settings);
    self->settings = NULL;
}

void python_engine_close(void *state)
{
    struct python_engine *self = state;
    json_decref(self->library);
    free(self);
}

unsigned python_engine_least_leaf_rows(const struct training *training)
{
    double hessian = 1;
    if (training->objective == OBJECTIVE_BINARY)
        hessian = 0.25;
    if (training->objective == OBJECTIVE_MULTICLASS)
        hessian = 2.0 * (training->classes - 1) / training->classes / training->classes;
    return (unsigned)fmin(fmax(ceil(training->min_child_weight / hessian), 1), MAX_ROWS);
}
