/* The counts of 16 columns fit a 32 KiB L1 cache, so a wider fill takes several passes over a batch
 * of rows.
 *
 * Scattered rows miss the cache twice each, for the bins and for the gradient, and a core can wait
 * for only so many lines at once. So the first pass fetches and copies this batch's bins, and the
 * last fetches the next batch's gradients: both have one miss a row to hide behind their adds. */
#include "kernels/gbt/cpu/fill.h"

#include "base/list.h"

enum {
    PASS_COLUMNS = 16,
    MOST_PASSES = GBT_WIDEST_GROUP / PASS_COLUMNS,
    BATCH_ROWS = 1024,
    LOOKAHEAD = 24
};

_Static_assert(GBT_LIST_ROWS + BATCH_ROWS + LOOKAHEAD <= GBT_LIST_CAPACITY, "room to read ahead");
_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "bins are read four at a time");

struct batch {
    gbt_packed gradients[BATCH_ROWS];
    /* The spare rows keep the passes' copies out of each other's cache sets. */
    uint8_t later_bins[MOST_PASSES - 1][BATCH_ROWS + 4][PASS_COLUMNS];
};

struct pass {
    gbt_counts *counts;
    const uint8_t *bins;
    size_t row_bytes;
    const gbt_packed *gradients;
    const uint32_t *rows;
    size_t count;
    size_t later_passes;
    struct batch *batch;
};

GBT_INLINE void add_row(struct pass pass, const uint8_t *bins, gbt_packed gradient, unsigned width)
{
    uint32_t four_bins = 0;
#pragma GCC unroll 16
    for (unsigned column = 0; column < width; column++) {
        if (column % 4 == 0) /* One load fetches four bins. */
            memcpy(&four_bins, bins + column, sizeof four_bins);
        pass.counts[column][four_bins >> 8 * (column % 4) & 255] += gradient;
    }
}

GBT_INLINE const uint8_t *bins_of(struct pass pass, size_t row)
{
    return pass.bins + row * pass.row_bytes;
}

GBT_INLINE void copy_later_bins(struct pass pass, size_t i, const uint8_t *bins, unsigned width)
{
#pragma GCC unroll 8
    for (size_t later = 0; later < MOST_PASSES - 1; later++)
        if (later < pass.later_passes)
            memcpy(pass.batch->later_bins[later][i], bins + (later + 1) * width, PASS_COLUMNS);
}

/* All passes are of this kind for the root, whose rows need no list. */
GBT_INLINE void consecutive(struct pass pass, unsigned width)
{
    for (size_t row = 0; row < pass.count; row++) {
        __builtin_prefetch(bins_of(pass, row + LOOKAHEAD));
        add_row(pass, bins_of(pass, row), pass.gradients[row], width);
    }
}

/* This pass is for listed rows whose columns all fit in one pass. */
GBT_INLINE void single(struct pass pass, unsigned width)
{
    for (size_t i = 0; i < pass.count; i++) {
        __builtin_prefetch(bins_of(pass, pass.rows[i + LOOKAHEAD]));
        __builtin_prefetch(pass.gradients + pass.rows[i + LOOKAHEAD]);
        add_row(pass, bins_of(pass, pass.rows[i]), pass.gradients[pass.rows[i]], width);
    }
}

/* Listed rows with more columns take this pass first. */
GBT_INLINE void first(struct pass pass, unsigned width)
{
    for (size_t i = 0; i < pass.count; i++) {
        __builtin_prefetch(bins_of(pass, pass.rows[i + LOOKAHEAD]));
        const uint8_t *bins = bins_of(pass, pass.rows[i]);
        copy_later_bins(pass, i, bins, width);
        add_row(pass, bins, pass.batch->gradients[i], width);
    }
}

GBT_INLINE void middle(struct pass pass, unsigned width)
{
    for (size_t i = 0; i < pass.count; i++)
        add_row(pass, pass.bins + i * PASS_COLUMNS, pass.batch->gradients[i], width);
}

/* The last pass over listed rows also replaces each gradient by one of the next batch. */
GBT_INLINE void last(struct pass pass, unsigned width)
{
    const uint32_t *next_rows = pass.rows + pass.count;
    for (size_t i = 0; i < pass.count; i++) {
        __builtin_prefetch(pass.gradients + next_rows[i + LOOKAHEAD]);
        gbt_packed gradient = pass.batch->gradients[i];
        pass.batch->gradients[i] = pass.gradients[next_rows[i]];
        add_row(pass, pass.bins + i * PASS_COLUMNS, gradient, width);
    }
}

/* Each kind of pass gets an unrolled copy for each width. */
/* clang-format off */
#define EACH_WIDTH(X, kind)                                                                        \
    X(kind, 1) X(kind, 2) X(kind, 3) X(kind, 4) X(kind, 5) X(kind, 6) X(kind, 7) X(kind, 8)        \
    X(kind, 9) X(kind, 10) X(kind, 11) X(kind, 12) X(kind, 13) X(kind, 14) X(kind, 15) X(kind, 16)
/* clang-format on */
#define DEFINE_PASS(kind, width)                                                                   \
    static void kind##_##width(const struct pass *pass)                                            \
    {                                                                                              \
        kind(*pass, width);                                                                        \
    }
#define NAME_PASS(kind, width) [width] = kind##_##width,
#define DEFINE_PASSES(kind)                                                                        \
    EACH_WIDTH(DEFINE_PASS, kind)                                                                  \
    static void (*const kind##_pass[])(const struct pass *) = {EACH_WIDTH(NAME_PASS, kind)}

DEFINE_PASSES(consecutive);
DEFINE_PASSES(single);
DEFINE_PASSES(first);
DEFINE_PASSES(middle);
DEFINE_PASSES(last);

/* All passes have this width, but for the last, which takes what is left. */
static unsigned pass_width(const struct gbt_fill *fill)
{
    return CEIL_DIV(fill->columns, CEIL_DIV(fill->columns, PASS_COLUMNS));
}

/* The passes over a batch of listed rows. */
static void run_passes(const struct gbt_fill *fill, struct pass pass)
{
    unsigned width = pass_width(fill);
    first_pass[width](&pass);
    for (unsigned later = 0; later < pass.later_passes; later++) {
        pass.counts += width;
        pass.bins = pass.batch->later_bins[later][0];
        if (later + 1 < pass.later_passes)
            middle_pass[width](&pass);
        else
            last_pass[fill->columns - (later + 1) * width](&pass);
    }
}

void gbt_fill_listed(const struct gbt_fill *fill, uint32_t rows[GBT_LIST_CAPACITY], size_t count)
{
    size_t batch_rows = MIN_OF(count, BATCH_ROWS);
    memset(rows + count, 0, (batch_rows + LOOKAHEAD) * sizeof *rows);
    struct batch batch;
    struct pass pass = {.counts = fill->counts,
                        .bins = fill->bins,
                        .row_bytes = fill->row_bytes,
                        .gradients = fill->gradients,
                        .rows = rows,
                        .count = count,
                        .later_passes = (fill->columns - 1) / PASS_COLUMNS,
                        .batch = &batch};
    if (pass.later_passes == 0) {
        single_pass[fill->columns](&pass);
        return;
    }
    for (size_t i = 0; i < batch_rows; i++)
        batch.gradients[i] = fill->gradients[rows[i]];
    for (size_t done = 0; done < count; done += batch_rows) {
        pass.rows = rows + done;
        pass.count = MIN_OF(batch_rows, count - done);
        run_passes(fill, pass);
    }
}

void gbt_fill_range(const struct gbt_fill *fill, size_t begin, size_t end)
{
    unsigned width = pass_width(fill);
    for (size_t row = begin; row < end; row += BATCH_ROWS)
        for (unsigned column = 0; column < fill->columns; column += width) {
            struct pass pass = {.counts = fill->counts + column,
                                .bins = fill->bins + row * fill->row_bytes + column,
                                .row_bytes = fill->row_bytes,
                                .gradients = fill->gradients + row,
                                .count = MIN_OF(BATCH_ROWS, end - row)};
            consecutive_pass[MIN_OF(width, fill->columns - column)](&pass);
        }
}
