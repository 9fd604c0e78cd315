/* Our own trainer, on native threads or on an OpenCL device. */
#include "base/text.h"
#include "bench/engines/engine.h"
#include "kernels/gbt/cells.h"
#include "kernels/gbt/cpu/trainer.h"
#include "kernels/gbt/opencl/trainer.h"

#include <stdlib.h>

struct reference {
    struct gbt_profile *profile;
    struct pool *pool;
    struct gbt_model model;
    struct table table;      /* that it is trained on */
    unsigned opening_rounds; /* 0 unless the case is a long one */
    size_t outputs;          /* for each row */

    const struct gbt_loops *loops; /* NULL on an OpenCL device */
    struct gbt_cpu *on_cpu;

    struct opencl_session session;
    struct gbt_program program;
    struct gbt_opencl *on_device;
};

static void close_reference(void *state)
{
    struct reference *self = state;
    gbt_program_free(&self->program);
    opencl_close(&self->session);
    pool_close(self->pool);
    free(self);
}

static bool open_device(struct reference *self, const struct case_spec *spec, struct error *error)
{
    if (!case_is_on_cpu(spec))
        return opencl_open(&self->session, spec->device, self->profile != NULL, error);
    self->loops = gbt_find_loops(text_or(spec->instruction_set, ""));
    return self->loops ||
           FAIL(error, ERROR_UNAVAILABLE, "this CPU does not have %s", spec->instruction_set);
}

static void *open_reference(const struct case_spec *spec, struct gbt_profile *profile,
                            struct error *error)
{
    struct reference *self = allocate(1, sizeof *self, error);
    if (!self)
        return NULL;
    self->profile = profile;
    self->opening_rounds = spec->is_long ? case_opening_rounds(spec) : 0;
    self->outputs = training_outputs(&spec->training);
    if (open_device(self, spec, error))
        self->pool = pool_open(spec->threads, self->loops ? POOL_PINNED : POOL_FLOATING, error);
    if (self->pool)
        return self;
    close_reference(self);
    return NULL;
}

static bool build(void *state, struct error *error)
{
    struct reference *self = state;
    return self->loops || gbt_program_build(&self->program, &self->session, error);
}

static bool load(void *state, const struct table *table, const struct training *training,
                 struct error *error)
{
    struct reference *self = state;
    self->table = *table;
    if (self->loops)
        self->on_cpu = gbt_cpu_load(&self->model, table, training, self->loops, self->pool,
                                    self->profile, error);
    else
        self->on_device = gbt_opencl_load(&self->model, table, training, &self->program, self->pool,
                                          self->profile, error);
    return self->on_cpu || self->on_device;
}

static bool boost(void *state, unsigned rounds, struct error *error)
{
    struct reference *self = state;
    if (self->on_device)
        return gbt_opencl_boost(self->on_device, rounds, error);
    gbt_cpu_boost(self->on_cpu, rounds);
    return true;
}

static bool predict(void *state, const struct table *table, struct predictions *predictions,
                    struct error *error)
{
    struct reference *self = state;
    double *outputs = predictions_reserve(predictions, table->rows, self->outputs, error);
    if (outputs)
        gbt_model_predict(&self->model, table, outputs, self->pool);
    return outputs != NULL;
}

/* The hash that the model had after so many rounds. */
static const char *hash_after(const struct gbt_model *model, unsigned rounds)
{
    char hash[GBT_HASH_SIZE];
    struct gbt_model opening = *model;
    opening.grown = MIN_OF(model->grown, rounds * model->outputs);
    gbt_model_hash(&opening, hash);
    return text_copy(hash);
}

static bool describe(void *state, struct description *used, struct error *error)
{
    (void)error;
    struct reference *self = state;
    size_t leaves = 0;
    unsigned depth = 0;
    gbt_model_size(&self->model, &leaves, &depth);
    used->model_revision = gbt_model_revision(&self->model);
    used->model_hash = hash_after(&self->model, self->model.training.trees);
    if (self->opening_rounds)
        used->opening_hash = hash_after(&self->model, self->opening_rounds);
    if (self->profile && self->on_device)
        self->profile->cells = gbt_estimate_histogram_cells(&self->model, &self->table);
    used->trees = self->model.grown;
    used->leaves_per_tree = (double)leaves / self->model.grown;
    used->depth = depth;
    used->device = self->loops ? CPU_DEVICE : text_copy(self->session.device.id);
    used->version = self->loops
                        ? self->loops->name
                        : text_format("OpenCL, histogram groups of %zu", self->program.count_group);
    return true;
}

static void unload(void *state)
{
    struct reference *self = state;
    gbt_cpu_free(self->on_cpu);
    gbt_opencl_free(self->on_device);
    gbt_model_free(&self->model);
    self->on_cpu = NULL;
    self->on_device = NULL;
}

static struct memory_need estimate_memory(const struct case_spec *spec)
{
    if (case_is_on_cpu(spec))
        return (struct memory_need){
            .host_bytes = gbt_cpu_bytes(spec->rows, spec->columns, &spec->training, spec->threads)};
    struct gbt_opencl_needs needs = gbt_opencl_needs(spec->rows, spec->columns, &spec->training);
    return (struct memory_need){.host_bytes = needs.host_bytes,
                                .device_bytes = needs.device_bytes,
                                .largest_buffer_bytes = needs.unsplittable_bytes};
}

const struct engine reference_engine = {
    .name = REFERENCE_ENGINE,
    .runs_on_cpu = true,
    .runs_on_opencl = true,
    .estimate_memory = estimate_memory,
    .open = open_reference,
    .build = build,
    .load = load,
    .boost = boost,
    .predict = predict,
    .describe = describe,
    .unload = unload,
    .close = close_reference,
};
