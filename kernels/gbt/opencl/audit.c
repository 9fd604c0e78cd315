#include "kernels/gbt/opencl/audit.h"

#include "base/os/clock.h"
#include "base/os/pages.h"
#include "base/text.h"
#include "kernels/gbt/opencl/audit_state.h"
#include "probes/opencl/trace.h"

#include <math.h>

/* The functions below return whether the audit goes on. */

static bool launch(struct audit_state *self, const char *kernel, size_t steps)
{
    self->kernel = kernel;
    for (size_t i = 0; i < steps; i++)
        if (!gbt_opencl_queue_step(self->trainer, self->next_step++, self->round, self->error))
            return false;
    return true;
}

static bool compare_gradients(struct audit_state *self)
{
    return audit_layers(self, (struct layers){.name = "gradients",
                                              .buffer = GRADIENTS,
                                              .expected = self->twin.gradients,
                                              .count = self->twin.shape.trees,
                                              .row_bytes = sizeof(struct gbt_sums)});
}

/* Before the first round, the scores of all batches have been cleared. */
static bool check_advance(struct audit_state *self, unsigned round)
{
    const struct gbt_model *model = self->trainer->model;
    twin_advance(&self->twin, round);
    struct layers scores = {.name = "scores' bits",
                            .buffer = SCORES,
                            .expected = self->twin.scores,
                            .first = self->twin.shape.first_class,
                            .count = round ? self->twin.shape.trees : model->outputs,
                            .row_bytes = sizeof(float)};
    return audit_layers(self, scores) && (model->rules.classes || compare_gradients(self));
}

static bool check_softmax(struct audit_state *self)
{
    twin_softmax(&self->twin, self->round);
    return launch(self, "make_softmax_gradients", self->trainer->shards.count) &&
           compare_gradients(self);
}

static bool check_count(struct audit_state *self)
{
    size_t words = twin_node_words(&self->twin);
    unsigned pairs = self->nodes / 2 * self->twin.shape.trees;
    twin_count(&self->twin, self->nodes);
    bool ok = launch(self, "count_histograms", self->trainer->shards.count);
    for (unsigned pair = 0; ok && pair < MAX_OF(pairs, self->twin.shape.trees); pair++) {
        unsigned counted = pairs ? self->twin.counted_children[pair] : COUNT_LEFT;
        if (counted == COUNT_NEITHER)
            continue;
        unsigned node = counted == COUNT_RIGHT ? pair + pairs : pair;
        ok = audit_compare(self, self->trainer->buffers[COUNTS], pair * words, words, sizeof(int),
                           self->twin.histograms + node * words, "histograms");
    }
    return ok;
}

static bool check_search(struct audit_state *self)
{
    size_t slabs = self->trainer->shape.slabs;
    unsigned nodes = self->nodes * self->twin.shape.trees;
    const struct gbt_candidate *found = (const void *)self->found;
    twin_search(&self->twin, self->nodes);
    if (!launch(self, "search_splits", 1) ||
        !opencl_read(self->trainer->session, self->trainer->buffers[CANDIDATES], 0,
                     nodes * slabs * sizeof *found, self->found, self->error))
        return false;
    for (unsigned node = 0; node < nodes; node++, found += slabs) {
        struct gbt_candidate best = found[0];
        const struct gbt_candidate *expected = &self->twin.best[node];
        for (size_t slab = 1; slab < slabs; slab++)
            if (found[slab].merit > best.merit)
                best = found[slab];
        size_t bytes = expected->merit ? sizeof best : sizeof best.merit;
        if (memcmp(&best, expected, bytes) == 0)
            continue;
        trace_expect_best(node * slabs, slabs, sizeof best, expected, bytes);
        return audit_mismatch(
            self, text_format("node %u has split %#x of merit %a, not %#x of merit %a", node,
                              best.split, (double)gbt_float_from_bits(best.merit), expected->split,
                              (double)gbt_float_from_bits(expected->merit)));
    }
    return true;
}

static bool compare_leaves(struct audit_state *self)
{
    struct gbt_shape batch = self->twin.shape;
    for (unsigned tree = 0; tree < batch.trees; tree++) {
        size_t number = gbt_tree_number(self->trainer->model->rules, batch, self->round, tree);
        if (!audit_compare(self, self->trainer->buffers[LEAVES], number * batch.paths,
                           2 * (size_t)self->nodes, sizeof(float),
                           self->twin.leaves + (size_t)tree * batch.paths, "leaves' bits"))
            return false;
    }
    return true;
}

static bool check_route(struct audit_state *self)
{
    bool is_last = 2 * self->nodes == self->twin.shape.paths;
    twin_route(&self->twin, self->nodes);
    if (!launch(self, is_last ? "advance_rows" : "route_rows", self->trainer->shards.count) ||
        !compare_leaves(self))
        return false;
    if (is_last)
        return check_advance(self, self->round + 1);
    return audit_layers(self, (struct layers){.name = "rows' paths",
                                              .buffer = PATHS,
                                              .expected = self->twin.paths,
                                              .count = self->twin.shape.trees,
                                              .row_bytes = sizeof(uint16_t)});
}

static bool check_batch(struct audit_state *self)
{
    self->nodes = 0;
    if (self->trainer->model->rules.classes && !check_softmax(self))
        return false;
    for (self->nodes = 1; self->nodes < self->twin.shape.paths; self->nodes *= 2)
        if (!check_count(self) || !check_search(self) || !check_route(self))
            return false;
    return true;
}

static bool check_start(struct audit_state *self)
{
    self->kernel = "advance_rows";
    return check_advance(self, 0);
}

static void check_rounds(struct audit_state *self, bool (*go_on)(void *), void *context)
{
    const struct gbt_model *model = self->trainer->model;
    while (self->round < model->training.trees) {
        self->next_step = self->trainer->steps.items;
        for (self->twin.shape = self->trainer->shape; self->twin.shape.trees > 0;
             self->twin.shape = gbt_opencl_next_batch(self->twin.shape, model->outputs))
            if (!go_on(context) || !check_batch(self))
                return;
        self->audit->rounds = ++self->round;
    }
}

bool gbt_opencl_audit(struct gbt_opencl *trainer, const struct table *table, struct pool *pool,
                      bool (*go_on)(void *context), void *context, struct gbt_audit *audit,
                      struct error *error)
{
    *audit = (struct gbt_audit){0};
    struct audit_state self = {.trainer = trainer, .audit = audit, .error = error};
    if (twin_open(&self.twin, trainer->model, trainer->shape, table, pool, error)) {
        size_t bytes =
            table->rows * GBT_GROUP_COLUMNS +
            (size_t)GBT_BATCH_COLUMNS * GBT_SAMPLE_ROWS * sizeof(cl_uint) +
            twin_node_words(&self.twin) * sizeof(int) +
            gbt_opencl_shared_bytes(CANDIDATES, trainer->shape, &trainer->model->training);
        self.found = pages_allocate(bytes, 1, error);
    }
    if (self.found && audit_bins(&self, table, pool) && check_start(&self))
        check_rounds(&self, go_on, context);
    pages_free(self.found);
    twin_close(&self.twin);
    return error->kind == ERROR_NONE;
}

bool gbt_opencl_time_histogram(struct gbt_opencl *trainer, double *seconds, struct error *error)
{
    enum { TRIES = 4, MOST_LAUNCHES = 50 };
    const double long_enough_s = 0.005;
    *seconds = INFINITY;
    for (int round = 0; round < TRIES; round++) {
        size_t launches = (size_t)fmin(1 + long_enough_s / *seconds, MOST_LAUNCHES);
        double start = clock_seconds();
        for (size_t i = 0; i < launches * trainer->shards.count; i++)
            if (!gbt_opencl_queue_step(trainer, &trainer->steps.items[i % trainer->shards.count], 0,
                                       error))
                return false;
        if (!opencl_finish(trainer->session, error))
            return false;
        *seconds = fmin(*seconds, (clock_seconds() - start) / (double)launches);
    }
    return true;
}

size_t gbt_opencl_preferred_multiple(const struct gbt_opencl *trainer)
{
    size_t multiple = 0;
    cl.GetKernelWorkGroupInfo(
        trainer->steps.items[0].launch.kernel, trainer->session->device.device,
        CL_KERNEL_PREFERRED_WORK_GROUP_SIZE_MULTIPLE, sizeof multiple, &multiple, NULL);
    return multiple;
}
