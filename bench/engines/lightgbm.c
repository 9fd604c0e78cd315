/* LightGBM 4.x through its C API, on the CPU, on OpenCL and on CUDA. It grows leaf by leaf, so it
 * is given as many leaves as the depth allows. */
#include "base/text.h"
#include "bench/engines/cuda.h"
#include "bench/engines/outside.h"
#include "kernels/gbt/edges.h"
#include "probes/opencl/enumerate.h"

#include <glob.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static struct api {
    const char *(*GetLastError)(void);
    int (*RegisterLogCallback)(void (*log)(const char *));
    int (*DatasetCreateFromMat)(const void *values, int type, int32_t rows, int32_t columns,
                                int by_row, const char *parameters, void *like, void **dataset);
    int (*DatasetSetField)(void *dataset, const char *field, const void *values, int count,
                           int type);
    int (*DatasetFree)(void *dataset);
    int (*BoosterCreate)(void *dataset, const char *parameters, void **booster);
    int (*BoosterUpdateOneIter)(void *booster, int *found_no_split);
    int (*BoosterPredictForMat)(void *booster, const void *values, int type, int32_t rows,
                                int32_t columns, int by_row, int kind, int first_round, int rounds,
                                const char *parameters, int64_t *count, double *outputs);
    int (*BoosterDumpModel)(void *booster, int first_round, int rounds, int importance,
                            int64_t room, int64_t *size, char *json);
    int (*BoosterFree)(void *booster);
} lgbm;

#define SYMBOL(name)                                                                               \
    {                                                                                              \
        "LGBM_" #name, offsetof(struct api, name), false                                           \
    }
static const struct symbol symbols[] = {
    SYMBOL(GetLastError),         SYMBOL(RegisterLogCallback),  SYMBOL(DatasetCreateFromMat),
    SYMBOL(DatasetSetField),      SYMBOL(DatasetFree),          SYMBOL(BoosterCreate),
    SYMBOL(BoosterUpdateOneIter), SYMBOL(BoosterPredictForMat), SYMBOL(BoosterDumpModel),
    SYMBOL(BoosterFree),
};

enum { FLOAT32 = 0, BY_ROW = 1, RAW_SCORE = 1, ALL_ROUNDS = -1, LINE_SIZE = 256 };

static bool check(int status, const char *call, struct error *error)
{
    if (status == 0)
        return true;
    const char *message = lgbm.GetLastError();
    bool not_built_for_it = strstr(message, "not enabled in this build") != NULL;
    return FAIL(error, not_built_for_it ? ERROR_UNAVAILABLE : ERROR_FAILED, "%s: %s", call,
                message);
}

#define CALL(name, ...) check(lgbm.name(__VA_ARGS__), "LGBM_" #name, error)

struct lightgbm {
    struct case_spec spec;
    const char *library, *device_parameters, *cuda_name;
    void *dataset, *booster;
};

/* Only its log says which OpenCL device it took, and the log callback has no context argument. */
static char opencl_device_name[LINE_SIZE], unknown_parameter[LINE_SIZE];

static void log_message(const char *message)
{
    const char *device = "Using GPU Device: ";
    const char *vendor = strstr(message, ", Vendor:");
    if (text_starts_with(message, device) && vendor)
        snprintf(opencl_device_name, LINE_SIZE, "%.*s",
                 (int)(vendor - message - (int)strlen(device)), message + strlen(device));
    if (text_starts_with(message, "Unknown parameter"))
        snprintf(unknown_parameter, LINE_SIZE, "%s", message);
    /* A message comes in three calls: level, text, line break. This text comes with every tree. */
    if (!text_starts_with(message, "[LightGBM]") &&
        !text_starts_with(message, "No further splits") && *message != '\n')
        fprintf(stderr, "%s\n", message);
}

/* LightGBM picks a device by its place in the loader's lists. */
static const char *choose_opencl_device(const char *id, struct error *error)
{
    struct opencl_inventory inventory = {0};
    const char *parameters = NULL;
    if (opencl_load(error) && opencl_enumerate(&inventory, error))
        for (size_t platform = 0; platform < inventory.platforms.count; platform++) {
            size_t place = 0;
            LIST_EACH (device, &inventory.devices) {
                if (device->platform == inventory.platforms.items[platform] &&
                    text_equal(device->id, id))
                    parameters = text_format(
                        "device_type=gpu gpu_platform_id=%zu gpu_device_id=%zu", platform, place);
                place += device->platform == inventory.platforms.items[platform];
            }
        }
    opencl_inventory_free(&inventory);
    if (!parameters && error->kind == ERROR_NONE)
        error_set(error, ERROR_UNAVAILABLE,
                  "its OpenCL loader, %s, does not list %s; conda's looks only in its own "
                  "folder, unless OCL_ICD_VENDORS=/etc/OpenCL/vendors/ is set",
                  opencl_loader_path(), id);
    return parameters;
}

static const char *choose_device(struct lightgbm *self, struct error *error)
{
    const char *pci_address = NULL;
    if (case_is_on_cpu(&self->spec))
        return "device_type=cpu";
    if (text_equal(self->spec.device, CUDA_DEVICE))
        return cuda_open(&self->cuda_name, &pci_address, error) ? "device_type=cuda" : NULL;
    return choose_opencl_device(self->spec.device, error);
}

static void *open_lightgbm(const struct case_spec *spec, struct gbt_profile *profile,
                           struct error *error)
{
    (void)profile;
    /* The library comes before any driver, so that both get the newer of their C++ runtimes. */
    const char *library = outside_open(spec, symbols, COUNT_OF(symbols), &lgbm, error);
    struct lightgbm *self = library ? allocate(1, sizeof *self, error) : NULL;
    if (!self)
        return NULL;
    *self = (struct lightgbm){.spec = *spec, .library = library};
    lgbm.RegisterLogCallback(log_message);
    self->device_parameters = choose_device(self, error);
    if (self->device_parameters)
        return self;
    free(self);
    return NULL;
}

void lightgbm_parameters(char parameters[PARAMETERS_SIZE], const struct case_spec *spec,
                         const struct training *training, const char *device_parameters)
{
    bool binary = training->objective == OBJECTIVE_BINARY;
    /* Of two settings of one parameter LightGBM keeps the first, so the user's come first. */
    snprintf(parameters, PARAMETERS_SIZE,
             "%s %s objective=%s boost_from_average=%s num_threads=%u max_depth=%u num_leaves=%u "
             "max_bin=%u "
             "learning_rate=%.9g lambda_l2=%.9g min_sum_hessian_in_leaf=%.9g min_data_in_leaf=0 "
             "min_data_in_bin=1 bin_construct_sample_cnt=%d feature_pre_filter=false "
             "enable_bundle=false "
             "metric=none seed=%u verbosity=1",
             text_or(spec->parameters, ""), device_parameters, binary ? "binary" : "regression",
             binary ? "false" : "true", spec->threads, training->depth, 1U << training->depth,
             training->bins, training->rate, training->l2, training->min_child_weight,
             GBT_SAMPLE_ROWS, training->seed % INT32_MAX);
}

static bool load(void *state, const struct table *table, const struct training *training,
                 struct error *error)
{
    struct lightgbm *self = state;
    char parameters[PARAMETERS_SIZE];
    lightgbm_parameters(parameters, &self->spec, training, self->device_parameters);
    return CALL(DatasetCreateFromMat, table->values, FLOAT32, (int32_t)table->rows,
                (int32_t)table->columns, BY_ROW, parameters, NULL, &self->dataset) &&
           CALL(DatasetSetField, self->dataset, "label", table->targets, (int)table->rows,
                FLOAT32) &&
           CALL(BoosterCreate, self->dataset, parameters, &self->booster);
}

static bool boost(void *state, unsigned rounds, struct error *error)
{
    struct lightgbm *self = state;
    int found_no_split = 0; /* such a round adds no tree, which `describe` shows */
    for (unsigned i = 0; i < rounds; i++)
        if (!CALL(BoosterUpdateOneIter, self->booster, &found_no_split))
            return false;
    return !self->cuda_name || cuda_finish(error);
}

static bool predict(void *state, const struct table *table, double *outputs, struct error *error)
{
    struct lightgbm *self = state;
    char parameters[LINE_SIZE];
    snprintf(parameters, sizeof parameters, "num_threads=%u", self->spec.threads);
    int64_t count = 0;
    return CALL(BoosterPredictForMat, self->booster, table->values, FLOAT32, (int32_t)table->rows,
                (int32_t)table->columns, BY_ROW, RAW_SCORE, 0, ALL_ROUNDS, parameters, &count,
                outputs);
}

/* Each node is an object inside its parent, and a root lies inside the tree and the model. */
static struct tree_sizes measure_dump(const char *json)
{
    struct tree_sizes sizes = {0};
    int nesting = 0;
    for (const char *at = json; (at = strpbrk(at, "{}\"")); at++) {
        nesting += (*at == '{') - (*at == '}');
        sizes.trees += text_starts_with(at, "\"tree_index\"");
        if (text_starts_with(at, "\"leaf_value\"")) {
            sizes.leaves++;
            sizes.depth = fmax(sizes.depth, nesting - 3);
        }
    }
    return sizes;
}

/* The library has no function for its version, but conda and pip name it in a file beside it. */
static const char *find_version(const char *library)
{
    static const char *const places[] = {"../conda-meta/*lightgbm-[0-9]*",
                                         "../../lightgbm-[0-9]*.dist-info"};
    const char *version = NULL;
    for (size_t i = 0; i < COUNT_OF(places) && !version; i++) {
        glob_t matches = {0};
        int folder = (int)(basename(library) - library);
        if (glob(text_format("%.*s%s", folder, library, places[i]), 0, NULL, &matches) == 0) {
            const char *digits = strchr(basename(matches.gl_pathv[0]), '-') + 1;
            size_t length = strspn(digits, "0123456789.");
            version = text_part(digits, length - (digits[length - 1] == '.'));
        }
        globfree(&matches);
    }
    return version ? version : "unknown (no package record beside the library)";
}

static bool describe(void *state, struct description *used, struct error *error)
{
    struct lightgbm *self = state;
    int64_t size = 0;
    char nothing = 0;
    if (!CALL(BoosterDumpModel, self->booster, 0, ALL_ROUNDS, 0, 0, &size, &nothing))
        return false;
    char *json = allocate((size_t)size + 1, 1, error);
    bool ok = json && CALL(BoosterDumpModel, self->booster, 0, ALL_ROUNDS, 0, size, &size, json);
    if (ok)
        outside_describe_trees(measure_dump(json), used);
    free(json);
    used->device = text_or(self->cuda_name, text_or(text_copy(opencl_device_name), CPU_DEVICE));
    used->version = find_version(self->library);
    used->library = self->library;
    used->complaint = *unknown_parameter ? text_copy(unknown_parameter) : NULL;
    return ok;
}

static void unload(void *state)
{
    struct lightgbm *self = state;
    if (self->booster)
        lgbm.BoosterFree(self->booster);
    if (self->dataset)
        lgbm.DatasetFree(self->dataset);
    self->booster = self->dataset = NULL;
}

const struct engine lightgbm_engine = {
    .name = "lightgbm",
    .runs_on_opencl = true,
    .runs_on_cuda = true,
    .library_file = "lib_lightgbm.so",
    .python_package = "lightgbm",
    .open = open_lightgbm,
    .load = load,
    .boost = boost,
    .predict = predict,
    .describe = describe,
    .unload = unload,
    .close = free,
};
