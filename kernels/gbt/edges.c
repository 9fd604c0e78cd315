#include "kernels/gbt/edges.h"

#include "base/list.h"
#include "base/os/pages.h"
#include "kernels/gbt/rare_values.h"

#include <math.h>

/* Neighbouring columns share cache lines, so a task samples several at once. */
enum { MAX_TASK_COLUMNS = GBT_TILE_COLUMNS, SAMPLE_STEP = 32, LINE_KEYS = 16 };

struct edge_job {
    const struct gbt_edge_request *request;
    struct gbt_cuts *cuts; /* [column] */
    size_t sample_rows, task_columns, key_stride;
    unsigned *sample; /* row numbers */
    unsigned *keys;   /* for each thread: an array a column, and a spare one to sort through */
};

static float value_of_key(unsigned key)
{
    return gbt_float_from_bits((int)(key ^ (key >> 31 ? 0x80000000U : 0xFFFFFFFFU)));
}

static float edge_between(unsigned key_below, unsigned key_above)
{
    float below = value_of_key(key_below);
    float above = value_of_key(key_above);
    float middle = below * 0.5F + above * 0.5F;
    return middle >= below && middle < above ? middle : below;
}

static void set_edges(const unsigned *below, const unsigned *above, unsigned cuts,
                      struct gbt_edges *edges)
{
    for (unsigned bin = 0; bin < GBT_BIN_SLOTS; bin++)
        edges->upper[bin] = INFINITY;
    for (unsigned cut = 0; cut < cuts; cut++)
        edges->upper[1 + cut] = edge_between(below[cut], above[cut]);
    edges->bins = 1 + cuts;
}

/* Only a value that fills half of the column is of use, and such a value is the median. */
static void set_common_value(const struct gbt_cuts *cuts, size_t sample_rows,
                             struct gbt_edges *edges)
{
    edges->common_value = cuts->medians > cuts->missing ? value_of_key(cuts->median) : NAN;
    edges->common_share = (float)MAX_OF(cuts->medians, cuts->missing) / (float)sample_rows;
}

/* A column with bins to spare has one for each value of its sample. */
static void list_values(const struct gbt_cuts *cuts, size_t column, struct gbt_values *values)
{
    values->column = column;
    memcpy(values->keys, cuts->below, cuts->count * sizeof *cuts->below);
    values->keys[cuts->count] = cuts->highest;
    values->count = cuts->count + (cuts->highest != GBT_MISSING_KEY);
}

static bool add_rare_values(const struct table *table, unsigned max_bins,
                            const struct gbt_cuts *cuts, struct gbt_edges *edges, struct pool *pool,
                            struct error *error)
{
    struct gbt_values *lists = pages_allocate(table->columns, sizeof *lists, error);
    size_t count = 0;
    for (size_t column = 0; lists && column < table->columns; column++)
        if (edges[column].bins < max_bins)
            list_values(&cuts[column], column, &lists[count++]);
    bool ok =
        lists && (count == 0 || gbt_add_rare_values(table, lists, count, max_bins, pool, error));
    for (size_t i = 0; ok && i < count; i++) {
        struct gbt_edges *own = &edges[lists[i].column];
        own->has_rare_values = lists[i].count > own->bins;
        if (own->has_rare_values)
            set_edges(lists[i].keys, lists[i].keys + 1, (unsigned)lists[i].count - 1, own);
    }
    pages_free(lists);
    return ok;
}

bool gbt_edges_from_cuts(const struct table *table, unsigned max_bins, const struct gbt_cuts *cuts,
                         struct gbt_edges *edges, struct pool *pool, struct error *error)
{
    size_t sample_rows = MIN_OF(table->rows, GBT_SAMPLE_ROWS);
    for (size_t column = 0; column < table->columns; column++) {
        set_edges(cuts[column].below, cuts[column].above, cuts[column].count, &edges[column]);
        set_common_value(&cuts[column], sample_rows, &edges[column]);
    }
    return sample_rows == table->rows || add_rare_values(table, max_bins, cuts, edges, pool, error);
}

static void load_sample(const struct edge_job *job, size_t first, size_t width, unsigned *keys)
{
    const struct table *table = job->request->table;
    struct gbt_tile tile = {
        .values = table->values + first, .stride = table->columns, .columns = width};
    for (size_t done = 0; done < job->sample_rows; done += SAMPLE_STEP) {
        tile.rows = job->sample + done;
        tile.row_count = MIN_OF(SAMPLE_STEP, job->sample_rows - done);
        for (size_t i = 0; i < SAMPLE_STEP; i++) {
            const float *ahead = tile.values + tile.rows[SAMPLE_STEP + i] * tile.stride;
            __builtin_prefetch(ahead, 0, 2);
            __builtin_prefetch(ahead + width - 1, 0, 2);
        }
        job->request->loops->load(&tile, keys + done, job->key_stride);
    }
}

static void cut_columns(const struct edge_job *job, size_t task, unsigned thread)
{
    size_t first = task * job->task_columns;
    size_t width = MIN_OF(job->task_columns, job->request->table->columns - first);
    unsigned *keys = job->keys + thread * (job->task_columns + 1) * job->key_stride;
    load_sample(job, first, width, keys);
    for (size_t column = 0; column < width; column++) {
        unsigned *own = keys + column * job->key_stride;
        job->request->loops->sort(own, keys + width * job->key_stride, job->sample_rows);
        gbt_cut_sample(own, (unsigned)job->sample_rows, job->request->max_bins,
                       &job->cuts[first + column]);
    }
}

static void run_task(void *context, size_t task, unsigned thread)
{
    const struct edge_job *job = context;
    if (task == 0)
        job->request->meanwhile(job->request->context);
    else
        cut_columns(job, task - 1, thread);
}

static void choose_sample(const struct edge_job *job)
{
    /* A smaller table then gives all its rows. */
    unsigned rows = (unsigned)MAX_OF(job->request->table->rows, GBT_SAMPLE_ROWS);
    for (unsigned i = 0; i < job->sample_rows; i++)
        job->sample[i] = gbt_sample_row(i, rows);
}

bool gbt_find_edges(const struct gbt_edge_request *request, struct gbt_edges *edges,
                    struct pool *pool, struct error *error)
{
    const struct table *table = request->table;
    size_t threads = pool_threads(pool);
    size_t rows = MIN_OF(table->rows, GBT_SAMPLE_ROWS);
    size_t task_columns = MIN_OF(CEIL_DIV(table->columns, threads), MAX_TASK_COLUMNS);
    /* The extra line keeps the columns out of each other's cache sets. */
    size_t key_stride = ROUND_UP(rows, GBT_TILE_ROWS) + LINE_KEYS;
    struct edge_job job = {
        .request = request,
        .key_stride = key_stride,
        .cuts = pages_allocate(table->columns, sizeof(struct gbt_cuts), error),
        .sample_rows = rows,
        .task_columns = task_columns,
        .sample = pages_allocate(rows + (size_t)2 * SAMPLE_STEP, sizeof(unsigned), error),
        .keys = pages_allocate(threads * (task_columns + 1) * key_stride, sizeof(unsigned), error),
    };
    bool ok = job.cuts && job.sample && job.keys;
    if (ok) {
        choose_sample(&job);
        pool_run(pool, 1 + CEIL_DIV(table->columns, task_columns), run_task, &job);
    }
    pages_free(job.sample);
    pages_free(job.keys);
    ok = ok && gbt_edges_from_cuts(table, request->max_bins, job.cuts, edges, pool, error);
    pages_free(job.cuts);
    return ok;
}

unsigned gbt_bin_of(const struct gbt_edges *edges, float value)
{
    if (isnan(value))
        return 0;
    unsigned bin = 1;
    while (value > edges->upper[bin])
        bin++;
    return bin;
}
