#include "kernels/gbt/edges.h"

#include "base/list.h"
#include "base/os/pages.h"
#include "kernels/gbt/rare_values.h"

#include <math.h>

/* Neighbouring columns share cache lines, so a task samples several at once. */
enum { MAX_TASK_COLUMNS = GBT_TILE_COLUMNS, SAMPLE_STEP = 32, LINE_KEYS = 16 };

struct edge_job {
    const struct gbt_edge_request *request;
    struct gbt_edges *edges;
    size_t sample_rows, task_columns, key_stride;
    unsigned *sample; /* row numbers */
    unsigned *keys;   /* for each thread: an array a column, and a spare one to sort through */
    struct gbt_values *values; /* [column]; NULL if the sample is the whole table */
};

static float value_of_key(unsigned key)
{
    return gbt_float_from_bits((int)(key ^ (key >> 31 ? 0x80000000U : 0xFFFFFFFFU)));
}

/* Only a value that fills half of the column is of use, and such a value is the median. */
static void find_common_value(const unsigned *sorted, size_t count, size_t sample_rows,
                              struct gbt_edges *edges)
{
    size_t missing = sample_rows - count;
    unsigned median = count ? sorted[count / 2] : GBT_MISSING_KEY;
    size_t medians = gbt_count_keys_below(sorted, count, median + 1) -
                     gbt_count_keys_below(sorted, count, median);
    edges->common_value = medians > missing ? value_of_key(median) : NAN;
    edges->common_share = (float)MAX_OF(medians, missing) / (float)sample_rows;
}

static float edge_between(float below, float above)
{
    float middle = below * 0.5F + above * 0.5F;
    return middle >= below && middle < above ? middle : below;
}

static size_t count_gaps(const unsigned *keys, size_t begin, size_t end)
{
    unsigned gaps = 0;
    /* The comparison is added, so that the loop vectorises. */
    for (size_t i = begin; i < end; i++)
        gaps += keys[i] != keys[i - 1];
    return gaps;
}

/* Closes a bin once it holds its share of what is left, or when every distinct value that is left
 * can have a bin of its own. Equal values always share a bin. */
static void cut_sorted(const unsigned *keys, size_t count, unsigned max_bins,
                       struct gbt_edges *edges)
{
    size_t gaps_left = count_gaps(keys, 1, count);
    for (unsigned bin = 0; bin < GBT_BIN_SLOTS; bin++)
        edges->upper[bin] = INFINITY;
    edges->bins = 1;
    for (size_t i = 1, bin_start = 0; i < count && edges->bins < max_bins; i++) {
        size_t bins_left = max_bins - edges->bins + 1;
        if (i == bin_start + 1) { /* Go on to the first key at which either rule might hold. */
            size_t when_full = bin_start + CEIL_DIV(count - bin_start, bins_left);
            size_t when_few_are_left = i + gaps_left - MIN_OF(gaps_left, bins_left);
            size_t next = MIN_OF(when_full, when_few_are_left);
            gaps_left -= count_gaps(keys, i, next);
            i = next;
        }
        if (keys[i] == keys[i - 1])
            continue;
        if (gaps_left < bins_left || (i - bin_start) * bins_left >= count - bin_start) {
            edges->upper[edges->bins++] =
                edge_between(value_of_key(keys[i - 1]), value_of_key(keys[i]));
            bin_start = i;
        }
        gaps_left--;
    }
}

static void list_values(const unsigned *sorted, size_t count, struct gbt_values *values)
{
    for (size_t i = 0; i < count; i++)
        if (i == 0 || sorted[i] != sorted[i - 1])
            values->keys[values->count++] = sorted[i];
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

static void find_column_edges(const struct edge_job *job, size_t task, unsigned thread)
{
    size_t rows = job->sample_rows;
    size_t first = task * job->task_columns;
    size_t width = MIN_OF(job->task_columns, job->request->table->columns - first);
    unsigned *keys = job->keys + thread * (job->task_columns + 1) * job->key_stride;
    load_sample(job, first, width, keys);
    for (size_t column = 0; column < width; column++) {
        unsigned *own = keys + column * job->key_stride;
        job->request->loops->sort(own, keys + width * job->key_stride, rows);
        size_t missing = gbt_count_keys_below(own, rows, GBT_MISSING_KEY + 1);
        size_t count = rows - missing;
        own += missing;
        struct gbt_edges *edges = &job->edges[first + column];
        cut_sorted(own, count, job->request->max_bins, edges);
        find_common_value(own, count, rows, edges);
        if (job->values && edges->bins < job->request->max_bins)
            list_values(own, count, &job->values[first + column]);
    }
}

static void run_task(void *context, size_t task, unsigned thread)
{
    const struct edge_job *job = context;
    if (task == 0)
        job->request->meanwhile(job->request->context);
    else
        find_column_edges(job, task - 1, thread);
}

/* Takes one row from each of equal ranges, at a scattered place, so that sorted and periodic tables
 * are both sampled fairly. */
static void choose_sample(const struct edge_job *job)
{
    /* A smaller table then gives all its rows. */
    size_t rows = MAX_OF(job->request->table->rows, GBT_SAMPLE_ROWS);
    for (unsigned i = 0; i < job->sample_rows; i++) {
        unsigned begin = (unsigned)(i * rows / GBT_SAMPLE_ROWS);
        unsigned end = (unsigned)((i + 1) * rows / GBT_SAMPLE_ROWS);
        job->sample[i] = begin + gbt_mix(i) % (end - begin);
    }
}

/* A column with bins to spare has one for each value of its sample. */
static bool add_rare_values(const struct edge_job *job, struct pool *pool, struct error *error)
{
    size_t count = 0;
    for (size_t column = 0; column < job->request->table->columns; column++)
        if (job->edges[column].bins < job->request->max_bins) {
            job->values[count] = job->values[column];
            job->values[count++].column = column;
        }
    if (count > 0 && !gbt_add_rare_values(job->request->table, job->values, count,
                                          job->request->max_bins, pool, error))
        return false;
    for (const struct gbt_values *values = job->values; values < job->values + count; values++) {
        struct gbt_edges *edges = &job->edges[values->column];
        edges->has_rare_values = values->count > edges->bins;
        cut_sorted(values->keys, values->count, job->request->max_bins, edges);
    }
    return true;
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
        .edges = edges,
        .sample_rows = rows,
        .task_columns = task_columns,
        .sample = pages_allocate(rows + (size_t)2 * SAMPLE_STEP, sizeof(unsigned), error),
        .keys = pages_allocate(threads * (task_columns + 1) * key_stride, sizeof(unsigned), error),
    };
    if (rows < table->rows)
        job.values = pages_allocate(table->columns, sizeof *job.values, error);
    bool ok = job.sample && job.keys && (job.values || rows == table->rows);
    if (ok) {
        choose_sample(&job);
        pool_run(pool, 1 + CEIL_DIV(table->columns, task_columns), run_task, &job);
    }
    pages_free(job.sample);
    pages_free(job.keys);
    ok = ok && (!job.values || add_rare_values(&job, pool, error));
    pages_free(job.values);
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
