#include "kernels/gbt/cpu/roots.h"

#include "base/list.h"
#include "base/os/pages.h"

enum {
    /* With fewer than these, a batch saves less than it costs to set up. */
    FEWEST_TREES = 6,
    FEWEST_ROWS = 16384,
    FEWEST_COLUMNS = 8,
    FEWEST_RANGE_ROWS = 4096,

    MOST_PART_COLUMNS = 32, /* whose counts stay in the L2 cache */
    TILE_ROWS = 64,
};

unsigned gbt_roots_batch(const struct gbt_bins *bins, unsigned classes, unsigned class_number)
{
    unsigned first = class_number - class_number % GBT_LANES;
    unsigned trees = MIN_OF(classes - first, GBT_LANES);
    bool is_large = bins->rows >= FEWEST_ROWS && bins->dense_columns >= FEWEST_COLUMNS;
    return is_large && trees >= FEWEST_TREES ? trees : 0;
}

bool gbt_roots_open(struct gbt_roots *roots, const struct gbt_bins *bins, unsigned classes,
                    const struct gbt_loops *loops, unsigned threads, struct error *error)
{
    *roots = (struct gbt_roots){.bins = bins, .loops = loops};
    if (!gbt_roots_batch(bins, classes, 0))
        return true;
    size_t columns = bins->dense_columns;
    size_t fewest_parts = CEIL_DIV(columns, MOST_PART_COLUMNS);
    roots->ranges = MIN_OF(MAX_OF(threads / fewest_parts, 1), bins->rows / FEWEST_RANGE_ROWS);
    /* Each thread gets as many tasks as the others. */
    size_t parts_at_once = MAX_OF(threads / roots->ranges, 1);
    roots->parts = MIN_OF(ROUND_UP(fewest_parts, parts_at_once), columns);
    roots->partials = pages_allocate(roots->ranges * columns, sizeof(gbt_lane_counts), error);
    roots->counts = pages_allocate(GBT_LANES * columns, sizeof(gbt_counts), error);
    return roots->partials && roots->counts;
}

void gbt_roots_close(struct gbt_roots *roots)
{
    pages_free(roots->partials);
    pages_free(roots->counts);
}

static gbt_lane_counts *partial_of(const struct gbt_roots *roots, size_t range, size_t place)
{
    return roots->partials + range * roots->bins->dense_columns + place;
}

static void interleave(const struct gbt_roots *roots, size_t first_row, size_t rows,
                       gbt_lanes *tile)
{
    const gbt_packed *gradients = roots->gradients + first_row;
    size_t stride = roots->bins->rows;
    for (unsigned tree = 0; tree < roots->trees; tree++)
        for (size_t row = 0; row < rows; row++)
            tile[row][tree] = gradients[tree * stride + row];
}

/* The columns lie in one group. */
static void count_columns(const struct gbt_roots *roots, size_t range, size_t place, size_t columns)
{
    const struct gbt_bins *bins = roots->bins;
    const uint8_t *group = bins->by_row + place / bins->row_bytes * bins->rows * bins->row_bytes;
    gbt_lanes tile[TILE_ROWS] = {{0}};
    struct gbt_lane_job job = {.counts = partial_of(roots, range, place),
                               .row_bytes = bins->row_bytes,
                               .columns = columns,
                               .gradients = tile};
    memset(job.counts, 0, columns * sizeof *job.counts);
    size_t end = bins->rows * (range + 1) / roots->ranges;
    for (size_t row = bins->rows * range / roots->ranges; row < end; row += TILE_ROWS) {
        job.rows = MIN_OF(TILE_ROWS, end - row);
        job.bins = group + row * bins->row_bytes + place % bins->row_bytes;
        interleave(roots, row, job.rows, tile);
        roots->loops->add_lanes(&job);
    }
}

static void count_part(void *context, size_t task, unsigned thread)
{
    (void)thread;
    const struct gbt_roots *roots = context;
    const struct gbt_bins *bins = roots->bins;
    size_t part = task % roots->parts;
    size_t end = bins->dense_columns * (part + 1) / roots->parts;
    for (size_t place = bins->dense_columns * part / roots->parts; place < end;) {
        size_t columns = MIN_OF(end - place, bins->row_bytes - place % bins->row_bytes);
        count_columns(roots, task / roots->parts, place, columns);
        place += columns;
    }
}

static void merge_column(void *context, size_t place, unsigned thread)
{
    (void)thread;
    const struct gbt_roots *roots = context;
    const struct gbt_bins *bins = roots->bins;
    gbt_lanes *sums = *partial_of(roots, 0, place);
    for (size_t range = 1; range < roots->ranges; range++) {
        const gbt_lanes *partial = *partial_of(roots, range, place);
        for (size_t bin = 0; bin < bins->slots; bin++)
            sums[bin] += partial[bin];
    }
    for (unsigned tree = 0; tree < roots->trees; tree++)
        for (size_t bin = 0; bin < bins->slots; bin++)
            roots->counts[tree * bins->dense_columns + place][bin] = sums[bin][tree];
}

void gbt_roots_count(struct gbt_roots *roots, const gbt_packed *gradients, unsigned trees,
                     struct pool *pool)
{
    roots->gradients = gradients;
    roots->trees = trees;
    pool_run(pool, roots->ranges * roots->parts, count_part, roots);
    pool_run(pool, roots->bins->dense_columns, merge_column, roots);
}

size_t gbt_roots_bytes(size_t rows, size_t columns, unsigned classes, unsigned threads)
{
    if (classes < FEWEST_TREES)
        return 0;
    size_t partials = MAX_OF(columns, (size_t)threads * MOST_PART_COLUMNS);
    return (MIN_OF(classes, GBT_LANES) - 1) * rows * sizeof(gbt_packed) +
           partials * sizeof(gbt_lane_counts) + GBT_LANES * columns * sizeof(gbt_counts);
}
