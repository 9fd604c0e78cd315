/* Cuts a level's work into pieces of about equal cost. A small node goes whole to one thread, a
 * middling one is cut by columns, and a large one by rows, which costs a merge afterwards. */
#include "kernels/gbt/cpu/state.h"

#include "base/list.h"

/* Costs are in cells added to a histogram. */
enum {
    SEARCH_COST_PER_SLOT = 2,
    SPARSE_ROW_COST = 8, /* of finding a listed row's cells in one group */
    SPARSE_CELL_COST = 3,
    MIN_PIECE_COST = 8192, /* below this, handing the piece over takes longer than doing it */
    MIN_PIECE_ROWS = 3072, /* below this, the merge takes longer than reading the rows twice */
    MIN_PIECE_COLUMNS = 2,
    MERGE_COLUMNS = 2,
    PIECES_PER_THREAD = 2,
};

/* A node is cut into cost / target pieces, rounded, so each costs at least 3/4 of the target. */
size_t gbt_cpu_max_partials(unsigned threads)
{
    return threads > 1 ? (size_t)2 * PIECES_PER_THREAD * threads : 0;
}

size_t gbt_cpu_max_pieces(size_t pairs, size_t groups, unsigned threads)
{
    return pairs * groups + gbt_cpu_max_partials(threads) * GBT_GROUP_COLUMNS / MERGE_COLUMNS;
}

static size_t cost_of(const struct gbt_cpu *trainer, const struct piece *whole)
{
    size_t rows = trainer->pairs[whole->pair].counted_rows;
    size_t search_cost = (size_t)SEARCH_COST_PER_SLOT * trainer->bins.slots * whole->columns;
    if (!whole->sparse)
        return search_cost + rows * whole->columns;
    size_t cells = rows * whole->sparse->cell_count / trainer->bins.rows;
    return search_cost + cells * SPARSE_CELL_COST + (trainer->level ? rows * SPARSE_ROW_COST : 0);
}

/* The dense groups are numbered first, and then the sparse ones. */
static struct piece whole_piece(const struct gbt_cpu *trainer, unsigned group, unsigned pair)
{
    const struct gbt_bins *bins = &trainer->bins;
    struct piece whole = {.pair = pair, .end_block = (unsigned)trainer->blocks};
    if (group < bins->groups) {
        whole.first_place = group * GBT_GROUP_COLUMNS;
        whole.columns =
            MIN_OF(GBT_GROUP_COLUMNS, (unsigned)bins->dense_columns - whole.first_place);
    } else {
        whole.sparse = &trainer->sparse.groups[group - bins->groups];
        whole.first_place = whole.sparse->first_place;
        whole.columns = whole.sparse->columns;
    }
    return whole;
}

static void cut_by_rows(struct gbt_cpu *trainer, struct piece whole, unsigned parts)
{
    whole.first_partial = (unsigned)trainer->partial_count;
    whole.partials = parts;
    for (unsigned part = 0; part < parts; part++) {
        struct piece *fill = &trainer->fills[trainer->fill_count++];
        *fill = whole;
        fill->first_block = (unsigned)(trainer->blocks * part / parts);
        fill->end_block = (unsigned)(trainer->blocks * (part + 1) / parts);
        fill->first_partial = (unsigned)trainer->partial_count++;
    }
    for (unsigned done = 0; done < whole.columns; done += MERGE_COLUMNS) {
        struct piece *merge = &trainer->merges[trainer->merge_count++];
        *merge = whole;
        merge->first_place += done;
        merge->first_in_partial = done;
        merge->columns = MIN_OF(MERGE_COLUMNS, whole.columns - done);
    }
}

static void cut_by_columns(struct gbt_cpu *trainer, struct piece whole, unsigned parts)
{
    for (unsigned part = 0; part < parts; part++) {
        struct piece *fill = &trainer->fills[trainer->fill_count++];
        unsigned first = whole.columns * part / parts;
        *fill = whole;
        fill->first_place += first;
        fill->columns = whole.columns * (part + 1) / parts - first;
    }
}

static void cut(struct gbt_cpu *trainer, struct piece whole, size_t target_cost)
{
    const struct pair *pair = &trainer->pairs[whole.pair];
    size_t cost = cost_of(trainer, &whole);
    size_t wanted = (cost + target_cost / 2) / target_cost;
    size_t by_rows = MIN_OF(wanted, MIN_OF(pair->counted_rows / MIN_PIECE_ROWS, trainer->blocks));
    size_t by_columns = MIN_OF(wanted, whole.columns / MIN_PIECE_COLUMNS);
    if (whole
            .sparse) { /* Its columns cannot be parted, and it is narrow if there are few groups. */
        by_columns = 1;
        if (trainer->sparse.group_count >= pool_threads(trainer->pool))
            by_rows = 1;
    }
    if (by_rows > 1 && 2 * by_rows > by_columns)
        cut_by_rows(trainer, whole, (unsigned)by_rows);
    else
        cut_by_columns(trainer, whole, (unsigned)MAX_OF(by_columns, 1));
}

void gbt_cpu_schedule(struct gbt_cpu *trainer)
{
    size_t groups = trainer->bins.groups + trainer->sparse.group_count;
    size_t threads = pool_threads_present(trainer->pool);
    size_t cost = 0;
    for (unsigned group = 0; group < groups; group++)
        for (unsigned pair = 0; pair < trainer->pair_count; pair++) {
            struct piece whole = whole_piece(trainer, group, pair);
            cost += cost_of(trainer, &whole);
        }
    size_t pieces = threads > 1 ? threads * PIECES_PER_THREAD : 1;
    size_t target_cost = MAX_OF(CEIL_DIV(cost, pieces), MIN_PIECE_COST);

    trainer->fill_count = 0;
    trainer->merge_count = 0;
    trainer->partial_count = 0;
    /* Columns are outermost, so a thread gets the same part of a wide table at every level. */
    for (unsigned group = 0; group < groups; group++)
        for (unsigned pair = 0; pair < trainer->pair_count; pair++)
            cut(trainer, whole_piece(trainer, group, pair), target_cost);
}
