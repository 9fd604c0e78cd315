/* What the files of the XGBoost engine share: the library's functions, and the engine's state. */
#pragma once

#include "bench/engines/outside.h"

#include <stdint.h>

extern struct xgboost_api {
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
    /* The first is deprecated, and the second is new. Either may be NULL. */
    int (*BoosterSetParam)(void *booster, const char *name, const char *value);
    int (*BoosterSetParams)(void *booster, const char *config);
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

/* xgboost_matrix.c: NumPy's array interface. With no columns it describes a vector. */
void xgboost_describe_array(char json[JSON_SIZE], uint64_t address, size_t rows, size_t columns);

/* xgboost_matrix.c: the value that stands for an empty cell, in JSON as XGBoost reads it. With 0 it
 * keeps only the other cells, as it does of a sparse matrix. */
const char *xgboost_missing_value(const struct xgboost *self);

/* A matrix needs to know the categories for training, and a booster for its dump. */
enum handle_kind { OF_MATRIX, OF_BOOSTER };
bool xgboost_mark_categories(void *handle, enum handle_kind kind, const struct case_spec *spec,
                             struct error *error);

/* xgboost_matrix.c: the first sets `self->matrix`, for training. The second is for predicting. */
bool xgboost_make_matrix(struct xgboost *self, const struct table *table, struct error *error);
bool xgboost_make_plain_matrix(const struct xgboost *self, const struct table *table, void **matrix,
                               struct error *error);

/* xgboost_parameters.c: a new object with all that the library gets for a case. */
json_t *xgboost_settings_for(const struct case_spec *spec, double mean_target,
                             bool has_old_gpu_support);

/* xgboost_parameters.c: the same as NAME=VALUE words. */
const char *xgboost_parameter_words(const json_t *settings);
bool xgboost_set_parameters(const struct xgboost *self, struct error *error);
