/* Allocates and frees the CPU trainer's memory. */
#include "kernels/gbt/cpu/state.h"

#include "base/list.h"
#include "base/os/clock.h"
#include "base/os/pages.h"

#include <stdlib.h>

enum { MIN_BLOCK_ROWS = 2048, BLOCKS_PER_THREAD = 2, LINE_BYTES = 64 };

/* The last level's sums are never kept. */
static size_t kept_nodes(unsigned depth)
{
    return depth > 2 ? (size_t)1 << (depth - 2) : 1;
}

static void cut_into_blocks(struct gbt_cpu *trainer)
{
    size_t rows = trainer->bins.rows;
    size_t threads = pool_threads(trainer->pool);
    size_t blocks = ROUND_UP(CEIL_DIV(rows, GBT_MAX_BLOCK_ROWS), threads * BLOCKS_PER_THREAD);
    trainer->block_rows = MAX_OF(ROUND_UP(CEIL_DIV(rows, blocks), LINE_BYTES), MIN_BLOCK_ROWS);
    trainer->blocks = CEIL_DIV(rows, trainer->block_rows);
    trainer->block_spans = MAX_OF(trainer->model->paths / 2, LINE_BYTES / sizeof(struct span));
}

static bool allocate_arrays(struct gbt_cpu *trainer, struct error *error)
{
    const struct gbt_bins *bins = &trainer->bins;
    unsigned threads = pool_threads(trainer->pool);
    size_t nodes = kept_nodes(trainer->model->training.depth);
    size_t pieces = gbt_cpu_max_pieces(nodes, bins->groups + trainer->sparse.group_count, threads);
    trainer->partial_columns = MAX_OF(bins->row_bytes, GBT_GROUP_COLUMNS);
    trainer->widest_group = trainer->partial_columns;
    for (size_t i = 0; i < trainer->sparse.group_count; i++)
        trainer->widest_group = MAX_OF(trainer->widest_group, trainer->sparse.groups[i].columns);
    trainer->counts = pages_allocate(threads * trainer->widest_group, sizeof(gbt_counts), error);
    trainer->scores = pages_allocate(trainer->model->outputs * bins->rows, sizeof(float), error);
    if (trainer->model->rules.classes) {
        trainer->softmax.highest_scores = pages_allocate(bins->rows, sizeof(float), error);
        trainer->softmax.sums_of_terms = pages_allocate(bins->rows, sizeof(float), error);
    }
    trainer->targets = pages_allocate(bins->rows, sizeof *trainer->targets, error);
    size_t lanes = MAX_OF(gbt_roots_batch(bins, trainer->model->outputs, 0), 1);
    trainer->all_gradients = pages_allocate(lanes * bins->rows, sizeof(gbt_packed), error);
    trainer->order = pages_allocate(bins->rows, sizeof *trainer->order, error);
    trainer->spans =
        pages_allocate(trainer->blocks * trainer->block_spans, sizeof(struct span), error);
    trainer->pairs = pages_allocate(nodes, sizeof *trainer->pairs, error);
    trainer->next_pairs = pages_allocate(nodes, sizeof *trainer->pairs, error);
    trainer->final_nodes = pages_allocate(2 * nodes, sizeof *trainer->final_nodes, error);
    trainer->sums = pages_allocate(nodes * bins->columns * bins->slots, sizeof(gbt_packed), error);
    trainer->partials = pages_allocate(gbt_cpu_max_partials(threads) * trainer->partial_columns,
                                       sizeof(gbt_counts), error);
    trainer->fills = pages_allocate(pieces, sizeof *trainer->fills, error);
    trainer->merges = pages_allocate(pieces, sizeof *trainer->merges, error);
    trainer->stretch_starts =
        pages_allocate(gbt_cpu_max_stretches(threads) + 1, sizeof(size_t), error);
    trainer->scratch = pages_allocate(threads, sizeof *trainer->scratch, error);
    return error->kind == ERROR_NONE;
}

struct scaling {
    const struct gbt_cpu *trainer;
    const struct table *table;
};

static void scale_targets(void *context, size_t block, unsigned thread)
{
    (void)thread;
    const struct scaling *job = context;
    size_t first_row = block * job->trainer->block_rows;
    struct table rows = table_rows(job->table, first_row, job->trainer->block_rows);
    gbt_model_scale_targets(job->trainer->model, &rows, job->trainer->targets + first_row);
}

static bool prepare(struct gbt_cpu *trainer, const struct table *table,
                    const struct training *training, struct error *error)
{
    struct gbt_model *model = trainer->model;
    if (!gbt_model_allocate(model, table, training, error) ||
        !gbt_model_start(model, table, trainer->loops->keys, trainer->pool, error) ||
        !gbt_bins_make(&trainer->bins, table, model->edges, GBT_FOR_CPU, trainer->loops,
                       trainer->pool, error) ||
        !gbt_sparse_make(&trainer->sparse, &trainer->bins, model->edges, trainer->pool, error))
        return false;
    cut_into_blocks(trainer);
    if (!allocate_arrays(trainer, error) ||
        !gbt_roots_open(&trainer->roots, &trainer->bins, model->outputs, trainer->loops,
                        pool_threads(trainer->pool), error))
        return false;
    struct scaling scaling = {.trainer = trainer, .table = table};
    pool_run(trainer->pool, trainer->blocks, scale_targets, &scaling);
    return true;
}

struct gbt_cpu *gbt_cpu_load(struct gbt_model *model, const struct table *table,
                             const struct training *training, const struct gbt_loops *loops,
                             struct pool *pool, struct gbt_profile *profile, struct error *error)
{
    double start = clock_seconds();
    struct gbt_cpu *trainer = allocate(1, sizeof *trainer, error);
    if (!trainer)
        return NULL;
    *trainer = (struct gbt_cpu){.model = model, .loops = loops, .pool = pool, .profile = profile};
    if (!prepare(trainer, table, training, error)) {
        gbt_cpu_free(trainer);
        return NULL;
    }
    if (profile)
        profile->seconds[GBT_PHASE_BINNING] += clock_seconds() - start;
    return trainer;
}

void gbt_cpu_free(struct gbt_cpu *trainer)
{
    if (!trainer)
        return;
    void *arrays[] = {trainer->scores,     trainer->targets,     trainer->all_gradients,
                      trainer->order,      trainer->spans,       trainer->pairs,
                      trainer->next_pairs, trainer->final_nodes, trainer->sums,
                      trainer->partials,   trainer->fills,       trainer->merges,
                      trainer->scratch,    trainer->counts,      trainer->stretch_starts};
    for (size_t i = 0; i < COUNT_OF(arrays); i++)
        pages_free(arrays[i]);
    pages_free(trainer->softmax.highest_scores);
    pages_free(trainer->softmax.sums_of_terms);
    gbt_roots_close(&trainer->roots);
    gbt_sparse_free(&trainer->sparse);
    gbt_bins_free(&trainer->bins);
    free(trainer);
}

double gbt_cpu_bytes(size_t rows, size_t columns, const struct training *training, unsigned threads)
{
    size_t row_bytes = ROUND_UP(columns, gbt_row_bytes(columns)) + columns + 2 * sizeof(float) +
                       sizeof(gbt_packed) + sizeof(uint16_t) + 1;
    if (training->classes)
        row_bytes += (training->classes + 1) * sizeof(float);
    size_t sums = kept_nodes(training->depth) * columns * gbt_slots_for(training->bins);
    size_t counts = threads * MIN_OF(MAX_OF(columns, GBT_WIDEST_GROUP), GBT_SPARSE_GROUP_COLUMNS) +
                    gbt_cpu_max_partials(threads) * GBT_WIDEST_GROUP;
    return (double)(rows * row_bytes + sums * sizeof(gbt_packed) +
                    threads * sizeof(struct scratch) + counts * sizeof(gbt_counts) +
                    gbt_roots_bytes(rows, columns, training->classes, threads));
}
