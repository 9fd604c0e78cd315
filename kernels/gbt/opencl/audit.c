#include "kernels/gbt/opencl/audit.h"

#include "base/os/clock.h"
#include "base/os/pages.h"
#include "base/text.h"
#include "kernels/gbt/opencl/state.h"
#include "kernels/gbt/opencl/twin.h"
#include "probes/opencl/trace.h"

#include <math.h>

struct audit_state {
    struct gbt_opencl *trainer;
    struct twin twin;
    struct gbt_audit *audit;
    const struct step *next_step;
    const char *kernel; /* whose output is being read */
    unsigned tree, nodes;
    unsigned char *found;
    struct error *error;
};

/* The functions below return whether the audit goes on. */

static bool record_mismatch(struct audit_state *self, const char *what)
{
    self->audit->kernel = self->kernel;
    self->audit->mismatch = self->nodes ? text_format("in tree %u at level %d, %s", self->tree + 1,
                                                      __builtin_ctz(self->nodes), what)
                                        : text_format("before the first tree, %s", what);
    return false;
}

/* The elements have up to four bytes, in the host's byte order. */
static bool compare(struct audit_state *self, cl_mem buffer, size_t first, size_t count,
                    size_t size, const void *expected, const char *name)
{
    if (!opencl_read(self->trainer->session, buffer, first * size, count * size, self->found,
                     self->error))
        return false;
    for (size_t i = 0; i < count; i++) {
        int found_word = 0;
        int expected_word = 0;
        memcpy(&found_word, self->found + i * size, size);
        memcpy(&expected_word, (const unsigned char *)expected + i * size, size);
        if (found_word == expected_word)
            continue;
        trace_expect_bytes(expected, count * size);
        return record_mismatch(self, text_format("element %zu of the %s is %d, not %d", first + i,
                                                 name, found_word, expected_word));
    }
    return true;
}

static bool launch(struct audit_state *self, const char *kernel, size_t steps)
{
    self->kernel = kernel;
    for (size_t i = 0; i < steps; i++)
        if (!gbt_opencl_queue_step(self->trainer, self->next_step++, self->tree, self->error))
            return false;
    return true;
}

static bool check_columns(struct audit_state *self)
{
    const struct gbt_bins *bins = &self->twin.bins;
    self->kernel = "copy_to_columns";
    LIST_EACH (shard, &self->trainer->shards)
        for (size_t column = 0; column < bins->columns; column++)
            if (!compare(
                    self, shard->buffers[BY_COLUMN], column * shard->rows.rows, shard->rows.rows, 1,
                    bins->by_column + column * bins->rows + shard->rows.first_row, "column copy"))
                return false;
    return true;
}

static bool check_gradients(struct audit_state *self, unsigned tree)
{
    twin_advance(&self->twin, tree);
    LIST_EACH (shard, &self->trainer->shards) {
        struct gbt_shard rows = shard->rows;
        if (!compare(self, shard->buffers[SCORES], 0, rows.rows, sizeof(float),
                     self->twin.scores + rows.first_row, "scores' bits") ||
            !compare(self, shard->buffers[GRADIENTS], 0, 2 * (size_t)rows.rows, sizeof(int),
                     self->twin.gradients + rows.first_row, "gradients"))
            return false;
    }
    return true;
}

static bool check_count(struct audit_state *self)
{
    size_t words = twin_node_words(&self->twin);
    unsigned pairs = self->nodes / 2;
    twin_count(&self->twin, self->nodes);
    bool ok = launch(self, "count_histograms", self->trainer->shards.count);
    for (unsigned pair = 0; ok && pair < MAX_OF(pairs, 1); pair++) {
        unsigned counted = pairs ? self->twin.counted_children[pair] : COUNT_LEFT;
        if (counted == COUNT_NEITHER)
            continue;
        unsigned path = counted == COUNT_RIGHT ? pair + pairs : pair;
        ok = compare(self, self->trainer->buffers[COUNTS], pair * words, words, sizeof(int),
                     self->twin.histograms + path * words, "histograms");
    }
    return ok;
}

static bool check_search(struct audit_state *self)
{
    size_t slabs = self->trainer->shape.slabs;
    const struct gbt_candidate *found = (const void *)self->found;
    twin_search(&self->twin, self->nodes);
    if (!launch(self, "search_splits", 1) ||
        !opencl_read(self->trainer->session, self->trainer->buffers[CANDIDATES], 0,
                     self->nodes * slabs * sizeof *found, self->found, self->error))
        return false;
    for (unsigned path = 0; path < self->nodes; path++, found += slabs) {
        struct gbt_candidate best = found[0];
        const struct gbt_candidate *expected = &self->twin.best[path];
        for (size_t slab = 1; slab < slabs; slab++)
            if (found[slab].merit > best.merit)
                best = found[slab];
        size_t bytes = expected->merit ? sizeof best : sizeof best.merit;
        if (memcmp(&best, expected, bytes) == 0)
            continue;
        trace_expect_best(path * slabs, slabs, sizeof best, expected, bytes);
        return record_mismatch(
            self, text_format("node %u has split %#x of merit %a, not %#x of merit %a", path,
                              best.split, (double)gbt_float_from_bits(best.merit), expected->split,
                              (double)gbt_float_from_bits(expected->merit)));
    }
    return true;
}

static bool check_route(struct audit_state *self)
{
    struct gbt_opencl *trainer = self->trainer;
    size_t paths = trainer->shape.paths;
    bool is_last = 2 * (size_t)self->nodes == paths;
    twin_route(&self->twin, self->nodes);
    if (!launch(self, is_last ? "advance_rows" : "route_rows", trainer->shards.count) ||
        !compare(self, trainer->buffers[LEAVES], self->tree * paths, 2 * (size_t)self->nodes,
                 sizeof(float), self->twin.leaves, "leaves' bits"))
        return false;
    if (is_last)
        return check_gradients(self, self->tree + 1);
    LIST_EACH (shard, &trainer->shards)
        if (!compare(self, shard->buffers[PATHS], 0, shard->rows.rows, sizeof(uint16_t),
                     self->twin.paths + shard->rows.first_row, "rows' paths"))
            return false;
    return true;
}

static void run_audit(struct audit_state *self, bool (*go_on)(void *), void *context)
{
    if (!check_columns(self))
        return;
    self->kernel = "advance_rows";
    if (!check_gradients(self, 0))
        return;
    while (self->tree < self->trainer->model->training.trees && go_on(context)) {
        self->next_step = self->trainer->steps.items;
        for (self->nodes = 1; self->nodes < self->trainer->shape.paths; self->nodes *= 2)
            if (!check_count(self) || !check_search(self) || !check_route(self))
                return;
        self->tree++;
        self->audit->trees = self->tree;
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
            table->rows * sizeof(struct gbt_sums) + twin_node_words(&self.twin) * sizeof(int) +
            (size_t)trainer->shape.paths * trainer->shape.slabs * sizeof(struct gbt_candidate);
        self.found = pages_allocate(bytes, 1, error);
    }
    if (self.found)
        run_audit(&self, go_on, context);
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
