#include "kernels/gbt/model.h"

#include "base/list.h"
#include "base/os/pages.h"

#include <math.h>
#include <sha2.h>
#include <stdint.h>
#include <stdio.h>

_Static_assert(MAX_DEPTH == GBT_MAX_DEPTH && MAX_BINS < GBT_BIN_SLOTS, "limits must agree");

/* A gradient of log loss is at most 1, and its hessian 1/4, or 1/2 for softmax. So fixed scales
 * keep any sum in range. */
static void scale_for_logistic(struct gbt_model *model, size_t rows)
{
    size_t largest_safe = INT32_MAX / rows - 2;
    model->unit = 1;
    model->first_scale = fminf((float)largest_safe, GBT_MAX_SCALE);
    model->rules.hessian_scale = (model->rules.classes ? 2.0F : 4.0F) * model->first_scale;
}

/* Targets are centred, and divided by a power of two so that their mean size is under 1. */
static void scale_for_squared_error(struct gbt_model *model, const struct table *table)
{
    model->offset = table_mean_target(table);
    double spread = 0;
    for (size_t row = 0; row < table->rows; row++)
        spread += fabs((double)table->targets[row] - model->offset);
    int exponent = 0;
    frexp(spread / (double)table->rows, &exponent);
    model->unit = ldexp(1, exponent);
    model->first_scale = GBT_MAX_SCALE;
    while ((double)model->first_scale * (double)table->rows > 0x1p30)
        model->first_scale /= 2;
    model->rules.hessian_scale = 1;
}

void gbt_model_set_rules(struct gbt_model *model, const struct table *table)
{
    const struct training *training = &model->training;
    struct gbt_rules *rules = &model->rules;
    *rules = (struct gbt_rules){
        .seed = training->seed,
        .rows = (unsigned)table->rows,
        .logistic = training->objective != OBJECTIVE_REGRESSION,
        .classes = training->classes,
        .l2 = (float)training->l2,
        .rate = (float)training->rate,
    };
    if (rules->logistic)
        scale_for_logistic(model, table->rows);
    else
        scale_for_squared_error(model, table);
    rules->hessian_step = 1 / rules->hessian_scale;
    double min_hessian = ceil(training->min_child_weight * (double)rules->hessian_scale);
    rules->min_child_hessian = (int)fmin(fmax(min_hessian, 1), INT32_MAX);
}

bool gbt_model_allocate(struct gbt_model *model, const struct table *table,
                        const struct training *training, struct error *error)
{
    size_t paths = (size_t)1 << training->depth;
    size_t trees = (size_t)training->trees * training_outputs(training);
    *model = (struct gbt_model){
        .training = *training,
        .outputs = training_outputs(training),
        .columns = table->columns,
        .paths = paths,
        .edges = pages_allocate(table->columns, sizeof(struct gbt_edges), error),
        .splits = pages_allocate(trees * paths, sizeof(unsigned), error),
        .leaves = pages_allocate(trees * paths, sizeof(float), error),
    };
    return model->edges && model->splits && model->leaves;
}

struct model_start {
    struct gbt_model *model;
    const struct table *table;
};

static void set_rules(void *context)
{
    const struct model_start *start = context;
    gbt_model_set_rules(start->model, start->table);
}

bool gbt_model_start(struct gbt_model *model, const struct table *table,
                     const struct gbt_key_loops *loops, struct pool *pool, struct error *error)
{
    struct model_start start = {.model = model, .table = table};
    struct gbt_edge_request request = {.table = table,
                                       .max_bins = model->training.bins,
                                       .loops = loops,
                                       .meanwhile = set_rules,
                                       .context = &start};
    return gbt_find_edges(&request, model->edges, pool, error);
}

void gbt_model_free(struct gbt_model *model)
{
    pages_free(model->edges);
    pages_free(model->splits);
    pages_free(model->leaves);
    *model = (struct gbt_model){0};
}

void gbt_model_scale_targets(const struct gbt_model *model, const struct table *table,
                             float *targets)
{
    double inverse_unit = 1 / model->unit;
    for (size_t row = 0; row < table->rows; row++) {
        double scaled = ((double)table->targets[row] - model->offset) * inverse_unit;
        /* Flushing the tiny ones keeps every residual from being denormal. A label of 0 is one of
         * them, so a branch could not be predicted. */
        int is_kept = -(fabs(scaled) >= 0x1p-60);
        targets[row] = gbt_float_from_bits(gbt_bits_of_float((float)scaled) & is_kept);
    }
}

static void digest(SHA2_CTX *context, const void *bytes, size_t count)
{
    SHA256Update(context, bytes, count);
}

void gbt_model_hash(const struct gbt_model *model, char hash[GBT_HASH_SIZE])
{
    SHA2_CTX context;
    SHA256Init(&context);
    digest(&context, &model->offset, sizeof model->offset);
    digest(&context, &model->unit, sizeof model->unit);
    for (const struct gbt_edges *edges = model->edges; edges < model->edges + model->columns;
         edges++) {
        digest(&context, edges->upper, sizeof edges->upper);
        digest(&context, &edges->bins, sizeof edges->bins);
    }
    digest(&context, model->splits, model->grown * model->paths * sizeof *model->splits);
    digest(&context, model->leaves, model->grown * model->paths * sizeof *model->leaves);
    char whole[SHA256_DIGEST_STRING_LENGTH];
    SHA256End(&context, whole);
    snprintf(hash, GBT_HASH_SIZE, "%.16s", whole);
}

unsigned gbt_model_revision(const struct gbt_model *model)
{
    for (size_t column = 0; column < model->columns; column++)
        if (model->edges[column].has_rare_values)
            return 1;
    return 0;
}

void gbt_model_size(const struct gbt_model *model, size_t *leaves, unsigned *deepest)
{
    *leaves = model->grown;
    *deepest = 0;
    for (size_t i = 0; i < model->grown * model->paths; i++) {
        if (!model->splits[i])
            continue;
        ++*leaves;
        size_t node = i % model->paths; /* 2^level + path, so its length in bits is its depth */
        while (node >> *deepest)
            ++*deepest;
    }
}
