/* The counts of 16 columns fit a 32 KiB L1 cache, so a wider fill takes two passes over a batch of
 * rows. Scattered rows miss the cache twice each, for the bins and for the gradient, and a core can
 * wait for only so many lines at once. So the first pass fetches this batch's bins and the second
 * fetches the next batch's gradients: both have one miss a row to hide behind their adds. */
#include "kernels/gbt/cpu/fill.h"

#include "base/list.h"

enum { PASS_COLUMNS = 16, BATCH_ROWS = 1024, LOOKAHEAD = 24 };

_Static_assert(GBT_LIST_ROWS + BATCH_ROWS + LOOKAHEAD <= GBT_LIST_CAPACITY, "room to read ahead");
_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "bins are read four at a time");

struct batch {
    gbt_packed gradients[BATCH_ROWS];
    uint8_t later_bins[BATCH_ROWS][PASS_COLUMNS];
};

struct pass {
    gbt_counts *counts;
    const uint8_t *bins;
    size_t row_bytes;
    const gbt_packed *gradients;
    const uint32_t *rows;
    size_t count;
    struct batch *batch;
};

GBT_INLINE void add_row(struct pass pass, const uint8_t *bins, gbt_packed gradient, unsigned width)
{
    uint32_t four_bins = 0;
#pragma GCC unroll 16
    for (unsigned column = 0; column < width; column++) {
        if (column % 4 == 0) /* The loop is bound by loads, so one load fetches four bins. */
            memcpy(&four_bins, bins + column, sizeof four_bins);
        pass.counts[column][four_bins >> 8 * (column % 4) & 255] += gradient;
    }
}

GBT_INLINE const uint8_t *bins_of(struct pass pass, size_t row)
{
    return pass.bins + row * pass.row_bytes;
}

/* This pass is for the root, whose rows need no list. */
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

/* Listed rows with more columns take this pass and then the second. */
GBT_INLINE void first(struct pass pass, unsigned width)
{
    pass.row_bytes = GBT_GROUP_COLUMNS; /* true of any table this wide, and a constant is faster */
    for (size_t i = 0; i < pass.count; i++) {
        __builtin_prefetch(bins_of(pass, pass.rows[i + LOOKAHEAD]));
        const uint8_t *bins = bins_of(pass, pass.rows[i]);
        memcpy(pass.batch->later_bins[i], bins + width, PASS_COLUMNS);
        add_row(pass, bins, pass.batch->gradients[i], width);
    }
}

GBT_INLINE void second(struct pass pass, unsigned width)
{
    const uint32_t *next_rows = pass.rows + pass.count;
    for (size_t i = 0; i < pass.count; i++) {
        __builtin_prefetch(pass.gradients + next_rows[i + LOOKAHEAD]);
        gbt_packed gradient = pass.batch->gradients[i];
        pass.batch->gradients[i] = pass.gradients[next_rows[i]];
        add_row(pass, pass.batch->later_bins[i], gradient, width);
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
DEFINE_PASSES(second);

static unsigned first_width(const struct gbt_fill *fill)
{
    return fill->columns > PASS_COLUMNS ? fill->columns / 2 : fill->columns;
}

void gbt_fill_listed(const struct gbt_fill *fill, uint32_t rows[GBT_LIST_CAPACITY], size_t count)
{
    size_t batch_rows = MIN_OF(count, BATCH_ROWS);
    memset(rows + count, 0, (batch_rows + LOOKAHEAD) * sizeof *rows);
    unsigned width = first_width(fill);
    struct batch batch;
    struct pass pass = {.counts = fill->counts,
                        .bins = fill->bins,
                        .row_bytes = fill->row_bytes,
                        .gradients = fill->gradients,
                        .rows = rows,
                        .count = count,
                        .batch = &batch};
    if (width == fill->columns) {
        single_pass[width](&pass);
        return;
    }
    for (size_t i = 0; i < batch_rows; i++)
        batch.gradients[i] = fill->gradients[rows[i]];
    for (size_t done = 0; done < count; done += batch_rows) {
        pass.rows = rows + done;
        pass.count = MIN_OF(batch_rows, count - done);
        pass.counts = fill->counts;
        first_pass[width](&pass);
        pass.counts += width;
        second_pass[fill->columns - width](&pass);
    }
}

void gbt_fill_range(const struct gbt_fill *fill, size_t begin, size_t end)
{
    unsigned width = first_width(fill);
    for (size_t row = begin; row < end; row += BATCH_ROWS) {
        struct pass pass = {.counts = fill->counts,
                            .bins = fill->bins + row * fill->row_bytes,
                            .row_bytes = fill->row_bytes,
                            .gradients = fill->gradients + row,
                            .count = MIN_OF(BATCH_ROWS, end - row)};
        consecutive_pass[width](&pass);
        pass.counts += width;
        pass.bins += width;
        if (width < fill->columns)
            consecutive_pass[fill->columns - width](&pass);
    }
}
