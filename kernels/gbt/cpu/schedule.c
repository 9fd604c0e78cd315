/* Shares out a level's histograms. Their costs are laid end to end, and each task takes an equal
 * stretch. A node in which a stretch ends is cut there. A small level is cut by columns, so both
 * pieces read all the rows. A large one is cut by rows, and the pieces' counts are merged later. */
#include "kernels/gbt/cpu/state.h"

#include "base/list.h"

#include <math.h>

/* Costs are in cells added to a histogram. */
enum {
    SEARCH_COST_PER_SLOT = 2,
    SPARSE_ROW_COST = 8, /* of finding a listed row's cells in one group */
    SPARSE_CELL_COST = 3,
    MIN_SHARED_COST = 16384,     /* below this, one thread is done before others have been told */
    MIN_STRETCH_COST = 2048,     /* below this, handing it over takes longer than doing it */
    SMALL_COST_A_THREAD = 40000, /* below this, merges take longer than reading the rows again */
    LONG_STRETCH_COST = 400000,  /* beside this, one more cut costs next to nothing */
    MOST_STRETCHES_A_THREAD = 2,
    MERGE_COST_IN_ROWS = 6000, /* a thread reads so many rows again in the time of a whole merge */
    MIN_PARTIAL_ROWS = 400,
    MIN_SLICE_COLUMNS = 2,
    SLICES_A_THREAD = 2,
    MERGE_COLUMNS = 2,
};

struct layout {
    struct gbt_cpu *trainer;
    bool is_small;
    size_t slices; /* of the columns of each dense group */
    size_t stretches, ends_placed;
    size_t total_cost, cost_so_far;
};

size_t gbt_cpu_max_stretches(unsigned threads)
{
    return threads > 1 ? (size_t)MOST_STRETCHES_A_THREAD * threads : 1;
}

/* A cut makes two partials at most. */
size_t gbt_cpu_max_partials(unsigned threads)
{
    return 2 * (gbt_cpu_max_stretches(threads) - 1);
}

/* Of the fills, and also of the merges. */
size_t gbt_cpu_max_pieces(size_t pairs, size_t groups, unsigned threads)
{
    return pairs * (groups + threads) +
           gbt_cpu_max_stretches(threads) * GBT_WIDEST_GROUP / MERGE_COLUMNS;
}

static size_t cost_of(const struct gbt_cpu *trainer, const struct piece *whole)
{
    size_t rows = whole->end_rank;
    size_t search_cost = (size_t)SEARCH_COST_PER_SLOT * trainer->bins.slots * whole->columns;
    if (!whole->sparse)
        return search_cost + rows * whole->columns;
    size_t cells = rows * whole->sparse->cell_count / trainer->bins.rows;
    return search_cost + cells * SPARSE_CELL_COST + (trainer->level ? rows * SPARSE_ROW_COST : 0);
}

static void add_cost(struct layout *layout, struct piece whole)
{
    layout->total_cost += cost_of(layout->trainer, &whole);
}

static void end_stretch(struct gbt_cpu *trainer)
{
    if (trainer->fill_count > trainer->stretch_starts[trainer->stretch_count])
        trainer->stretch_starts[++trainer->stretch_count] = trainer->fill_count;
}

/* Has the fills from `first` on count into partials, and adds the merges of those. */
static void add_merges(struct gbt_cpu *trainer, size_t first)
{
    struct piece whole = trainer->fills[first];
    whole.first_partial = (unsigned)trainer->partial_count;
    whole.partials = (unsigned)(trainer->fill_count - first);
    for (size_t i = first; i < trainer->fill_count; i++) {
        trainer->fills[i].first_partial = (unsigned)trainer->partial_count++;
        trainer->fills[i].partials = whole.partials;
    }
    for (unsigned done = 0; done < whole.columns; done += MERGE_COLUMNS) {
        struct piece *merge = &trainer->merges[trainer->merge_count++];
        *merge = whole;
        merge->first_place += done;
        merge->first_in_partial = done;
        merge->columns = MIN_OF(MERGE_COLUMNS, whole.columns - done);
    }
}

static bool is_cut_by_columns(const struct layout *layout, const struct piece *whole)
{
    return layout->is_small && !whole->sparse;
}

static unsigned length_of(const struct layout *layout, const struct piece *whole)
{
    return is_cut_by_columns(layout, whole) ? whole->columns : whole->end_rank;
}

static void add_fill(struct layout *layout, struct piece piece, unsigned begin, unsigned end)
{
    if (is_cut_by_columns(layout, &piece)) {
        piece.first_place += begin;
        piece.columns = end - begin;
    } else {
        piece.first_rank = begin;
        piece.end_rank = end;
    }
    layout->trainer->fills[layout->trainer->fill_count++] = piece;
}

/* A cut by rows moves to the nearer end of what is left, unless both sides are worth a partial.
 * A wide sparse group would not fit one. */
static unsigned place_cut(const struct layout *layout, const struct piece *whole, unsigned begin,
                          double share)
{
    unsigned end = length_of(layout, whole);
    unsigned cut = MAX_OF((unsigned)lround(share * end), begin);
    bool is_worth_it = MIN_OF(cut - begin, end - cut) >= MIN_PARTIAL_ROWS;
    if (is_cut_by_columns(layout, whole) ||
        (is_worth_it && whole->columns <= layout->trainer->partial_columns))
        return cut;
    return cut - begin <= end - cut ? begin : end;
}

/* An end that falls after the whole piece is left for the next one to place. */
static void add_fills(struct layout *layout, struct piece whole)
{
    struct gbt_cpu *trainer = layout->trainer;
    size_t first = trainer->fill_count;
    size_t cost = cost_of(trainer, &whole);
    unsigned begin = 0;
    for (;; layout->ends_placed++) {
        size_t end = layout->total_cost * (layout->ends_placed + 1) / layout->stretches;
        size_t into = end - MIN_OF(end, layout->cost_so_far);
        if (into >= cost)
            break;
        unsigned cut = place_cut(layout, &whole, begin, (double)into / (double)cost);
        if (cut == length_of(layout, &whole))
            break;
        if (cut > begin)
            add_fill(layout, whole, begin, cut);
        begin = cut;
        end_stretch(trainer);
    }
    add_fill(layout, whole, begin, length_of(layout, &whole));
    layout->cost_so_far += cost;
    if (begin > 0 && !is_cut_by_columns(layout, &whole))
        add_merges(trainer, first);
}

typedef void visitor(struct layout *layout, struct piece whole);

static void visit_pairs(struct layout *layout, struct piece columns, visitor *visit)
{
    for (columns.pair = 0; columns.pair < layout->trainer->pair_count; columns.pair++) {
        if (!gbt_cpu_comes_from_batch(layout->trainer, &columns))
            columns.end_rank = (unsigned)layout->trainer->pairs[columns.pair].counted_rows;
        visit(layout, columns);
    }
}

/* Columns are outermost, so a thread gets the same part of a wide table at every level. */
static void visit_level(struct layout *layout, visitor *visit)
{
    const struct gbt_cpu *trainer = layout->trainer;
    const struct gbt_bins *bins = &trainer->bins;
    for (size_t first = 0; first < bins->dense_columns; first += bins->row_bytes) {
        size_t width = MIN_OF(bins->row_bytes, bins->dense_columns - first);
        size_t slices = MIN_OF(layout->slices, CEIL_DIV(width, MIN_SLICE_COLUMNS));
        for (size_t slice = 0; slice < slices; slice++) {
            size_t begin = width * slice / slices;
            struct piece columns = {.first_place = (unsigned)(first + begin),
                                    .columns = (unsigned)(width * (slice + 1) / slices - begin)};
            visit_pairs(layout, columns, visit);
        }
    }
    for (size_t i = 0; i < trainer->sparse.group_count; i++) {
        const struct gbt_sparse_group *group = &trainer->sparse.groups[i];
        struct piece columns = {
            .sparse = group, .first_place = group->first_place, .columns = group->columns};
        visit_pairs(layout, columns, visit);
    }
}

/* Slicing the columns of a large level makes its partials narrower, but each slice reads the rows
 * again. The square root balances the two. */
static size_t count_slices(const struct gbt_cpu *trainer, size_t threads)
{
    size_t rows = 1;
    for (size_t pair = 0; pair < trainer->pair_count; pair++)
        rows += trainer->pairs[pair].counted_rows;
    size_t groups = MAX_OF(trainer->bins.groups, 1);
    size_t best =
        (size_t)lround(sqrt((double)(threads * MERGE_COST_IN_ROWS) / (double)(rows * groups)));
    size_t pieces = MAX_OF(groups * trainer->pair_count, 1);
    size_t most = MIN_OF(CEIL_DIV(threads, groups), CEIL_DIV(threads * SLICES_A_THREAD, pieces));
    return MAX_OF(MIN_OF(best, most), 1);
}

/* A second stretch for each thread lets the fast threads help the slow ones. */
static size_t count_stretches(size_t cost, size_t threads)
{
    if (threads == 1 || cost < MIN_SHARED_COST)
        return 1;
    size_t each = MIN_OF(MAX_OF(cost / threads / LONG_STRETCH_COST, 1), MOST_STRETCHES_A_THREAD);
    return MIN_OF(threads * each, cost / MIN_STRETCH_COST);
}

void gbt_cpu_schedule(struct gbt_cpu *trainer)
{
    size_t threads = pool_threads_present(trainer->pool);
    struct layout layout = {.trainer = trainer, .slices = 1};
    visit_level(&layout, add_cost);
    layout.is_small = layout.total_cost < threads * SMALL_COST_A_THREAD;
    if (!layout.is_small)
        layout.slices = count_slices(trainer, threads);
    layout.stretches = count_stretches(layout.total_cost, threads);
    trainer->fill_count = 0;
    trainer->stretch_count = 0;
    trainer->merge_count = 0;
    trainer->partial_count = 0;
    visit_level(&layout, add_fills);
    end_stretch(trainer);
}
