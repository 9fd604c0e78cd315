/* A loop over one row's cells would end at a place that cannot be predicted. So the cells of many
 * rows are first laid end to end, and then one loop adds them all. */
#include "kernels/gbt/cpu/fill_sparse.h"

#include "base/list.h"

enum { COPIED_CELLS = 16, BATCH_CELLS = 2048, LOOKAHEAD = 24 };

_Static_assert(GBT_LIST_ROWS + LOOKAHEAD <= GBT_LIST_CAPACITY, "room to read ahead");

/* Up to GBT_CHUNK_ROWS rows that have cells. */
struct batch {
    const uint16_t *first_slots[GBT_CHUNK_ROWS];
    unsigned cell_counts[GBT_CHUNK_ROWS];
    gbt_packed gradients[GBT_CHUNK_ROWS];
    size_t rows;
};

static void add_cells(gbt_packed *counts, const uint16_t *slots, const uint8_t *rows, size_t cells,
                      const gbt_packed *gradients)
{
#pragma GCC unroll 4
    for (size_t i = 0; i < cells; i++)
        counts[slots[i]] += gradients[rows[i]];
}

void gbt_fill_sparse_range(const struct gbt_sparse_group *group, const gbt_packed *gradients,
                           gbt_packed *counts, size_t begin, size_t end)
{
    while (begin < end) {
        size_t chunk = begin / GBT_CHUNK_ROWS;
        size_t stop = MIN_OF(end, (chunk + 1) * GBT_CHUNK_ROWS);
        size_t first = group->chunk_starts[chunk] + group->row_starts[gbt_sparse_row_index(begin)];
        size_t last =
            group->chunk_starts[chunk] + group->row_starts[gbt_sparse_row_index(stop - 1) + 1];
        add_cells(counts, group->slots + first, group->rows + first, last - first,
                  gradients + chunk * GBT_CHUNK_ROWS);
        begin = stop;
    }
}

/* Also starts to fetch the rows' cells. */
static void find_rows(struct gbt_sparse_group group, const gbt_packed *gradients,
                      const uint32_t *rows, size_t count, struct batch *batch)
{
    size_t found = 0;
    for (size_t i = 0; i < count; i++) {
        __builtin_prefetch(group.row_starts + gbt_sparse_row_index(rows[i + LOOKAHEAD]));
        __builtin_prefetch(gradients + rows[i + LOOKAHEAD]);
        const uint16_t *starts = group.row_starts + gbt_sparse_row_index(rows[i]);
        const uint16_t *slots =
            group.slots + group.chunk_starts[rows[i] / GBT_CHUNK_ROWS] + starts[0];
        __builtin_prefetch(slots);
        batch->first_slots[found] = slots;
        batch->cell_counts[found] = (unsigned)(starts[1] - starts[0]);
        batch->gradients[found] = gradients[rows[i]];
        found += starts[1] != starts[0];
    }
    batch->rows = found;
}

/* A copy has a fixed size. What it takes beyond its row is overwritten by the next row. */
static void add_batch(gbt_packed *counts, const struct batch *batch)
{
    uint16_t slots[BATCH_CELLS + GBT_SPARSE_GROUP_COLUMNS + COPIED_CELLS];
    uint8_t rows[COUNT_OF(slots)];
    size_t cells = 0;
    for (size_t row = 0; row < batch->rows; row++) {
        /* NOLINTNEXTLINE(clang-analyzer-core.UndefinedBinaryOperatorResult): find_rows set it */
        for (size_t done = 0; done < batch->cell_counts[row]; done += COPIED_CELLS) {
            memcpy(slots + cells + done, batch->first_slots[row] + done,
                   COPIED_CELLS * sizeof *slots);
            memset(rows + cells + done, (int)row, COPIED_CELLS);
        }
        cells += batch->cell_counts[row];
        if (cells >= BATCH_CELLS || row + 1 == batch->rows) {
            add_cells(counts, slots, rows, cells, batch->gradients);
            cells = 0;
        }
    }
}

void gbt_fill_sparse_listed(const struct gbt_sparse_group *group, const gbt_packed *gradients,
                            gbt_packed *counts, uint32_t rows[GBT_LIST_CAPACITY], size_t count)
{
    memset(rows + count, 0, LOOKAHEAD * sizeof *rows);
    struct batch batch;
    for (size_t done = 0; done < count; done += GBT_CHUNK_ROWS) {
        find_rows(*group, gradients, rows + done, MIN_OF(count - done, GBT_CHUNK_ROWS), &batch);
        add_batch(counts, &batch);
    }
}
