/* Hands a table to XGBoost, as a QuantileDMatrix unless the user's tree method cannot take one. On
 * CUDA the table is first copied to the GPU, so that the bins are made there. */
#include "base/text.h"
#include "bench/engines/cuda.h"
#include "bench/engines/xgboost.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

void xgboost_describe_array(char json[JSON_SIZE], uint64_t address, size_t rows, size_t columns)
{
    char shape[64];
    snprintf(shape, sizeof shape, columns ? "%zu,%zu" : "%zu", rows, columns);
    snprintf(json, JSON_SIZE,
             "{\"data\":[%" PRIu64 ",true],\"shape\":[%s],\"typestr\":\"<f4\",\"version\":3}",
             address, shape);
}

const char *xgboost_missing_value(const struct xgboost *self)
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

bool xgboost_mark_categories(void *handle, enum handle_kind kind, const struct case_spec *spec,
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
           xgboost_mark_categories(feed->proxy, OF_MATRIX, feed->spec, error);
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
    xgboost_describe_array(feed.values, feed.on_gpu ? copy : (uintptr_t)table->values, table->rows,
                           table->columns);
    xgboost_describe_array(feed.targets, (uintptr_t)table->targets, table->rows, 0);
    char config[JSON_SIZE];
    snprintf(config, sizeof config, "{\"missing\":%s,\"nthread\":%u,\"max_bin\":%u}",
             xgboost_missing_value(self), self->spec.threads, (unsigned)bins);
    bool ok = (copy || !feed.on_gpu) && CALL(ProxyDMatrixCreate, &feed.proxy) &&
              CALL(QuantileDMatrixCreateFromCallback, &feed, feed.proxy, NULL, rewind_feed,
                   feed_table, config, &self->matrix);
    if (feed.proxy)
        xg.DMatrixFree(feed.proxy);
    cuda_free(copy);
    return ok && error->kind == ERROR_NONE;
}

bool xgboost_make_plain_matrix(const struct xgboost *self, const struct table *table, void **matrix,
                               struct error *error)
{
    char array[JSON_SIZE];
    char config[JSON_SIZE];
    xgboost_describe_array(array, (uintptr_t)table->values, table->rows, table->columns);
    snprintf(config, sizeof config, "{\"missing\":%s,\"nthread\":%u}", xgboost_missing_value(self),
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

bool xgboost_make_matrix(struct xgboost *self, const struct table *table, struct error *error)
{
    if (!check_missing_value(self, error))
        return false;
    if (trains_on_bins(self))
        return make_quantile_matrix(self, table, error);
    char targets[JSON_SIZE];
    xgboost_describe_array(targets, (uintptr_t)table->targets, table->rows, 0);
    return xgboost_make_plain_matrix(self, table, &self->matrix, error) &&
           CALL(DMatrixSetInfoFromInterface, self->matrix, "label", targets) &&
           xgboost_mark_categories(self->matrix, OF_MATRIX, &self->spec, error);
}
