#include "kernels/gbt/edges.h"

#include "base/list.h"
#include "base/os/pages.h"
#include "kernels/gbt/rare_values.h"

#include <math.h>

/* Neighbouring columns share cache lines, so a task samples several at once. */
enum { MAX_TASK_COLUMNS = 4, PREFETCH_ROWS = 16, SORT_BATCH = 4 };

struct edge_job {
    const struct table *table;
    struct gbt_edges *edges;
    unsigned max_bins;
    size_t sample_rows, task_columns;
    unsigned *sample; /* row numbers */
    unsigned *keys;   /* for each thread: an array a column, and a spare one to sort through */
    struct gbt_values *values; /* [column]; NULL if the sample is the whole table */
};

static float value_of_key(unsigned key)
{
    return gbt_float_from_bits((int)(key ^ (key >> 31 ? 0x80000000U : 0xFFFFFFFFU)));
}

/* A CPU may hold a load back until the places of all earlier stores are known. So a batch of keys
 * is read, and its places are found, before any is stored. That halves the sort on an EPYC. */
GBT_INLINE void move_batch(const unsigned *from, size_t count, unsigned shift, unsigned *starts,
                           unsigned *to)
{
    unsigned keys[SORT_BATCH];
    unsigned places[SORT_BATCH];
    for (size_t i = 0; i < count; i++)
        keys[i] = from[i];
    for (size_t i = 0; i < count; i++)
        places[i] = starts[keys[i] >> shift & 255]++;
    for (size_t i = 0; i < count; i++)
        to[places[i]] = keys[i];
}

static void radix_sort(unsigned *keys, unsigned *spare, size_t count)
{
    unsigned starts[4][256] = {{0}};
    for (size_t i = 0; i < count; i++)
        for (unsigned digit = 0; digit < 4; digit++)
            starts[digit][keys[i] >> 8 * digit & 255]++;
#pragma GCC unroll 4
    for (unsigned digit = 0; digit < 4; digit++) {
        const unsigned *from = digit % 2 ? spare : keys;
        unsigned *to = digit % 2 ? keys : spare;
        for (unsigned value = 0, sum = 0; value < 256; value++) {
            sum += starts[digit][value];
            starts[digit][value] = sum - starts[digit][value];
        }
        size_t done = 0;
        for (; done + SORT_BATCH <= count; done += SORT_BATCH)
            move_batch(from + done, SORT_BATCH, 8 * digit, starts[digit], to);
        move_batch(from + done, count - done, 8 * digit, starts[digit], to);
    }
}

/* Many equal keys make the radix sort slow, so zeros are taken out and put back afterwards. */
static void sort_keys(unsigned *keys, unsigned *spare, size_t count, size_t zeros)
{
    unsigned zero = gbt_order_key(0);
    if (zeros < count / 4) {
        radix_sort(keys, spare, count);
        return;
    }
    size_t others = 0;
    size_t negatives = 0;
    for (size_t i = 0; i < count; i++) {
        unsigned key = keys[i];
        keys[others] = key;
        others += key != zero;
        negatives += key < zero;
    }
    radix_sort(keys, spare, others);
    memmove(keys + negatives + zeros, keys + negatives, (others - negatives) * sizeof *keys);
    for (size_t i = 0; i < zeros; i++)
        keys[negatives + i] = zero;
}

static size_t count_equal(const unsigned *keys, size_t count, unsigned key)
{
    unsigned equal = 0;
    for (size_t i = 0; i < count; i++)
        equal += keys[i] == key;
    return equal;
}

/* Only a value that fills half of the column is of use, and such a value is the median. */
static void find_common_value(const unsigned *sorted, size_t count, size_t sample_rows,
                              struct gbt_edges *edges)
{
    size_t missing = sample_rows - count;
    size_t medians = count ? count_equal(sorted, count, sorted[count / 2]) : 0;
    edges->common_value = medians > missing ? value_of_key(sorted[count / 2]) : NAN;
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

static void find_column_edges(void *context, size_t task, unsigned thread)
{
    const struct edge_job *job = context;
    const struct table *table = job->table;
    size_t rows = job->sample_rows;
    size_t first = task * job->task_columns;
    size_t width = MIN_OF(job->task_columns, table->columns - first);
    unsigned *keys = job->keys + thread * (job->task_columns + 1) * rows;
    size_t counts[MAX_TASK_COLUMNS] = {0};
    for (size_t i = 0; i < rows; i++) {
        const float *values = table->values + first;
        __builtin_prefetch(values + job->sample[i + PREFETCH_ROWS] * table->columns);
        values += job->sample[i] * table->columns;
        for (size_t column = 0; column < width; column++)
            if (!isnan(values[column]))
                keys[column * rows + counts[column]++] = gbt_order_key(values[column]);
    }
    for (size_t column = 0; column < width; column++) {
        unsigned *own = keys + column * rows;
        size_t count = counts[column];
        sort_keys(own, keys + width * rows, count, count_equal(own, count, gbt_order_key(0)));
        struct gbt_edges *edges = &job->edges[first + column];
        cut_sorted(own, count, job->max_bins, edges);
        find_common_value(own, count, rows, edges);
        if (job->values && edges->bins < job->max_bins)
            list_values(own, count, &job->values[first + column]);
    }
}

/* Takes one row from each of equal ranges, at a scattered place, so that sorted and periodic tables
 * are both sampled fairly. */
static void choose_sample(const struct edge_job *job)
{
    size_t rows = MAX_OF(job->table->rows, GBT_SAMPLE_ROWS); /* so a smaller table gives all rows */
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
    for (size_t column = 0; column < job->table->columns; column++)
        if (job->edges[column].bins < job->max_bins) {
            job->values[count] = job->values[column];
            job->values[count++].column = column;
        }
    if (count > 0 &&
        !gbt_add_rare_values(job->table, job->values, count, job->max_bins, pool, error))
        return false;
    for (const struct gbt_values *values = job->values; values < job->values + count; values++) {
        struct gbt_edges *edges = &job->edges[values->column];
        edges->has_rare_values = values->count > edges->bins;
        cut_sorted(values->keys, values->count, job->max_bins, edges);
    }
    return true;
}

bool gbt_find_edges(const struct table *table, unsigned max_bins, struct gbt_edges *edges,
                    struct pool *pool, struct error *error)
{
    size_t threads = pool_threads(pool);
    size_t rows = MIN_OF(table->rows, GBT_SAMPLE_ROWS);
    size_t task_columns = MIN_OF(CEIL_DIV(table->columns, threads), MAX_TASK_COLUMNS);
    struct edge_job job = {
        .table = table,
        .edges = edges,
        .max_bins = max_bins,
        .sample_rows = rows,
        .task_columns = task_columns,
        .sample = pages_allocate(rows + PREFETCH_ROWS, sizeof(unsigned), error),
        .keys = pages_allocate(threads * (task_columns + 1) * rows, sizeof(unsigned), error),
    };
    if (rows < table->rows)
        job.values = pages_allocate(table->columns, sizeof *job.values, error);
    bool ok = job.sample && job.keys && (job.values || rows == table->rows);
    if (ok) {
        choose_sample(&job);
        pool_run(pool, CEIL_DIV(table->columns, task_columns), find_column_edges, &job);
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
