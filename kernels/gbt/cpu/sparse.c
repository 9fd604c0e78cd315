/* The bins are gone over twice: once to count each chunk's cells, and once to store them. */
#include "kernels/gbt/cpu/sparse.h"

#include "base/list.h"
#include "base/os/pages.h"

#include <stdlib.h>

enum { NARROWEST_GROUP = GBT_FEWEST_SPARSE_COLUMNS, TASK_CHUNKS = 8 };

_Static_assert((size_t)GBT_SPARSE_GROUP_COLUMNS *GBT_COUNTS_STRIDE <= UINT16_MAX,
               "slots have 16 bits");
_Static_assert((size_t)GBT_SPARSE_GROUP_COLUMNS *GBT_CHUNK_ROWS <= UINT16_MAX, "so do row starts");
_Static_assert(2 * NARROWEST_GROUP <= GBT_GROUP_COLUMNS, "a narrow group can be cut by rows");

struct building {
    struct gbt_sparse *sparse;
    const struct gbt_bins *bins;
    size_t chunks;
    void (*visit)(const struct building *job, size_t group, size_t chunk);
};

/* One column's bins in a chunk. */
struct strip {
    const uint8_t *bins;
    size_t rows;
    uint8_t common_bin;
};

static struct strip strip_of(const struct building *job, size_t place, size_t chunk)
{
    const struct gbt_bins *bins = job->bins;
    size_t first_row = chunk * GBT_CHUNK_ROWS;
    const uint8_t *first = bins->by_column + bins->numbers[place] * bins->rows + first_row;
    /* There are too many columns for the hardware's prefetcher to follow. */
    for (size_t ahead = 0; ahead < GBT_CHUNK_ROWS; ahead += 64)
        __builtin_prefetch(first + GBT_CHUNK_ROWS + ahead, 0, 2);
    return (struct strip){.bins = first,
                          .rows = MIN_OF(GBT_CHUNK_ROWS, bins->rows - first_row),
                          .common_bin = job->sparse->common_bins[place]};
}

/* Leaves the chunk's number of cells in the start of the next chunk, to be added up later. */
static void count_cells(const struct building *job, size_t number, size_t chunk)
{
    const struct gbt_sparse_group *group = &job->sparse->groups[number];
    uint8_t in_row[GBT_CHUNK_ROWS] = {0};
    for (size_t column = 0; column < group->columns; column++) {
        struct strip strip = strip_of(job, group->first_place + column, chunk);
        for (size_t row = 0; row < strip.rows; row++)
            in_row[row] = (uint8_t)(in_row[row] + (strip.bins[row] != strip.common_bin));
    }
    uint16_t *starts = group->row_starts + gbt_sparse_row_index(chunk * GBT_CHUNK_ROWS);
    for (size_t row = 0; row < GBT_CHUNK_ROWS; row++)
        starts[row + 1] = (uint16_t)(starts[row] + in_row[row]);
    job->sparse->chunk_starts[number * job->chunks + chunk + 1] = starts[GBT_CHUNK_ROWS];
}

static void store_cells(const struct building *job, size_t number, size_t chunk)
{
    const struct gbt_sparse_group *group = &job->sparse->groups[number];
    uint16_t *slots = group->slots + group->chunk_starts[chunk];
    uint8_t *rows = group->rows + group->chunk_starts[chunk];
    uint16_t next[GBT_CHUNK_ROWS];
    memcpy(next, group->row_starts + gbt_sparse_row_index(chunk * GBT_CHUNK_ROWS), sizeof next);
    for (size_t column = 0; column < group->columns; column++) {
        struct strip strip = strip_of(job, group->first_place + column, chunk);
        uint8_t filled[GBT_CHUNK_ROWS];
        size_t count = 0;
        /* Every row is written and only some move the count on, so there is no branch. */
#pragma GCC unroll 8
        for (size_t row = 0; row < strip.rows; row++) {
            filled[count] = (uint8_t)row;
            count += strip.bins[row] != strip.common_bin;
        }
        for (size_t i = 0; i < count; i++) {
            size_t cell = next[filled[i]]++;
            slots[cell] = (uint16_t)(column * GBT_COUNTS_STRIDE + strip.bins[filled[i]]);
            rows[cell] = filled[i];
        }
    }
}

static void visit_chunks(void *context, size_t task, unsigned thread)
{
    (void)thread;
    const struct building *job = context;
    size_t end = MIN_OF((task + 1) * TASK_CHUNKS, job->chunks);
    for (size_t group = 0; group < job->sparse->group_count; group++)
        for (size_t chunk = task * TASK_CHUNKS; chunk < end; chunk++)
            job->visit(job, group, chunk);
}

/* Wide groups cost less for each row, but every thread needs one to itself. */
static size_t count_groups(size_t columns, size_t threads)
{
    size_t wanted = ROUND_UP(CEIL_DIV(columns, GBT_SPARSE_GROUP_COLUMNS), threads);
    return MIN_OF(wanted, MAX_OF(columns / NARROWEST_GROUP, 1));
}

static bool make_groups(const struct building *job, const struct gbt_edges *edges,
                        struct error *error)
{
    struct gbt_sparse *sparse = job->sparse;
    const struct gbt_bins *bins = job->bins;
    size_t count = sparse->group_count;
    size_t row_starts = job->chunks * (GBT_CHUNK_ROWS + 1);
    sparse->groups = allocate(count, sizeof *sparse->groups, error);
    sparse->common_bins = allocate(bins->columns, 1, error);
    sparse->chunk_starts = pages_allocate(count * job->chunks + 1, sizeof(size_t), error);
    sparse->row_starts = pages_allocate(count * row_starts, sizeof(uint16_t), error);
    if (!sparse->groups || !sparse->common_bins || !sparse->chunk_starts || !sparse->row_starts)
        return false;
    for (size_t place = bins->dense_columns; place < bins->columns; place++) {
        const struct gbt_edges *own = &edges[bins->numbers[place]];
        sparse->common_bins[place] = (uint8_t)gbt_bin_of(own, own->common_value);
    }
    size_t columns = bins->columns - bins->dense_columns;
    for (size_t i = 0; i < count; i++)
        sparse->groups[i] = (struct gbt_sparse_group){
            .first_place = (unsigned)(bins->dense_columns + columns * i / count),
            .columns = (unsigned)(columns * (i + 1) / count - columns * i / count),
            .chunk_starts = sparse->chunk_starts + i * job->chunks,
            .row_starts = sparse->row_starts + i * row_starts};
    return true;
}

static bool allocate_cells(struct gbt_sparse *sparse, size_t chunks, struct error *error)
{
    size_t all_chunks = sparse->group_count * chunks;
    for (size_t i = 0; i < all_chunks; i++)
        sparse->chunk_starts[i + 1] += sparse->chunk_starts[i];
    sparse->slots = pages_allocate(sparse->chunk_starts[all_chunks], sizeof(uint16_t), error);
    sparse->rows = pages_allocate(sparse->chunk_starts[all_chunks], sizeof(uint8_t), error);
    for (size_t i = 0; i < sparse->group_count; i++) {
        struct gbt_sparse_group *group = &sparse->groups[i];
        group->cell_count = group->chunk_starts[chunks] - group->chunk_starts[0];
        group->slots = sparse->slots;
        group->rows = sparse->rows;
    }
    return sparse->slots && sparse->rows;
}

bool gbt_sparse_make(struct gbt_sparse *sparse, const struct gbt_bins *bins,
                     const struct gbt_edges *edges, struct pool *pool, struct error *error)
{
    *sparse = (struct gbt_sparse){0};
    if (bins->dense_columns == bins->columns)
        return true;
    sparse->group_count = count_groups(bins->columns - bins->dense_columns, pool_threads(pool));
    struct building job = {.sparse = sparse,
                           .bins = bins,
                           .chunks = CEIL_DIV(bins->rows, GBT_CHUNK_ROWS),
                           .visit = count_cells};
    if (!make_groups(&job, edges, error))
        return false;
    pool_run(pool, CEIL_DIV(job.chunks, TASK_CHUNKS), visit_chunks, &job);
    if (!allocate_cells(sparse, job.chunks, error))
        return false;
    job.visit = store_cells;
    pool_run(pool, CEIL_DIV(job.chunks, TASK_CHUNKS), visit_chunks, &job);
    return true;
}

void gbt_sparse_free(struct gbt_sparse *sparse)
{
    free(sparse->groups);
    free(sparse->common_bins);
    pages_free(sparse->chunk_starts);
    pages_free(sparse->row_starts);
    pages_free(sparse->slots);
    pages_free(sparse->rows);
    *sparse = (struct gbt_sparse){0};
}
