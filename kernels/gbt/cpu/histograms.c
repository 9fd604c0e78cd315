/* One level's histograms and split search. Histograms are kept as running sums over the bins, so
 * the sibling that comes from subtraction needs no prefix sum of its own. */
#include "kernels/gbt/cpu/state.h"

#include "base/list.h"
#include "base/os/clock.h"
#include "kernels/gbt/cpu/fill_sparse.h"

static struct gbt_fill dense_fill(const struct gbt_cpu *trainer, const struct piece *piece,
                                  gbt_counts *counts)
{
    const struct gbt_bins *bins = &trainer->bins;
    size_t group = piece->first_place / bins->row_bytes;
    return (struct gbt_fill){
        .counts = counts,
        .bins = bins->by_row + group * bins->rows * bins->row_bytes +
                piece->first_place % bins->row_bytes,
        .row_bytes = bins->row_bytes,
        .columns = piece->columns,
        .gradients = trainer->gradients,
    };
}

static void fill_listed(const struct gbt_cpu *trainer, const struct piece *piece,
                        gbt_counts *counts, uint32_t *list, size_t rows)
{
    if (piece->sparse) {
        gbt_fill_sparse_listed(piece->sparse, trainer->gradients, (gbt_packed *)counts, list, rows);
        return;
    }
    struct gbt_fill fill = dense_fill(trainer, piece, counts);
    gbt_fill_listed(&fill, list, rows);
}

static void fill_root(const struct gbt_cpu *trainer, const struct piece *piece, gbt_counts *counts)
{
    size_t begin = piece->first_rank;
    size_t end = piece->end_rank;
    if (piece->sparse) {
        gbt_fill_sparse_range(piece->sparse, trainer->gradients, (gbt_packed *)counts, begin, end);
        return;
    }
    struct gbt_fill fill = dense_fill(trainer, piece, counts);
    gbt_fill_range(&fill, begin, end);
}

/* The part of a span that is the piece's. `rank` is that of the span's first row, and moves on. */
static struct span take_ranks(struct span span, const struct piece *piece, size_t *rank)
{
    size_t rows = (size_t)(span.end - span.begin);
    size_t skipped = MIN_OF(piece->first_rank - MIN_OF(piece->first_rank, *rank), rows);
    size_t reached = MIN_OF(piece->end_rank - *rank, rows);
    *rank += rows;
    return (struct span){.begin = (uint16_t)(span.begin + skipped),
                         .end = (uint16_t)(span.begin + reached)};
}

static void fill_from_blocks(const struct gbt_cpu *trainer, const struct piece *piece,
                             gbt_counts *counts, uint32_t *list)
{
    const struct pair *pair = &trainer->pairs[piece->pair];
    unsigned path = gbt_cpu_child(trainer, pair, pair->counted);
    size_t listed = 0;
    for (size_t block = 0, rank = 0; rank < piece->end_rank; block++) {
        struct span span = take_ranks(*gbt_cpu_span(trainer, block, path), piece, &rank);
        uint32_t first_row = (uint32_t)(block * trainer->block_rows);
        const uint16_t *order = trainer->order + first_row;
        for (size_t at = span.begin; at < span.end;) {
            size_t taken = MIN_OF(span.end - at, GBT_LIST_ROWS - listed);
            for (size_t i = 0; i < taken; i++)
                list[listed + i] = first_row + order[at + i];
            at += taken;
            listed += taken;
            if (listed == GBT_LIST_ROWS) {
                fill_listed(trainer, piece, counts, list, listed);
                listed = 0;
            }
        }
    }
    fill_listed(trainer, piece, counts, list, listed);
}

static gbt_packed *kept_sums(const struct gbt_cpu *trainer, unsigned path, unsigned column)
{
    return trainer->sums + (path * trainer->bins.columns + column) * trainer->bins.slots;
}

/* Turns one column's counts into both children's sums, searches them, and clears the counts. */
static void search_column(const struct gbt_cpu *trainer, struct piece *piece, unsigned place,
                          gbt_packed *counts)
{
    const struct gbt_loops *loops = trainer->loops;
    const struct pair *pair = &trainer->pairs[piece->pair];
    unsigned number = trainer->bins.numbers[place];
    unsigned slots = gbt_slots_for(trainer->model->edges[number].bins);
    bool has_next_level = trainer->level + 1 < trainer->model->training.depth;
    unsigned other = 1 - pair->counted;
    alignas(64) gbt_packed temporary[2][GBT_BIN_SLOTS];
    gbt_packed *sums[2] = {temporary[LEFT], temporary[RIGHT]};
    /* A left child's place is its parent's, which must last until the subtraction. */
    if (has_next_level && pair->can_split[RIGHT])
        sums[RIGHT] = kept_sums(trainer, gbt_cpu_child(trainer, pair, RIGHT), number);
    gbt_packed *parent = kept_sums(trainer, pair->path, number);
    if (has_next_level && other == LEFT)
        sums[LEFT] = parent;

    if (piece->sparse)
        counts[trainer->sparse.common_bins[place]] =
            pair->totals[pair->counted] - loops->add_up(counts, slots);
    loops->accumulate(counts, sums[pair->counted], slots);
    if (pair->can_split[other])
        loops->subtract(parent, sums[pair->counted], sums[other], slots);
    if (has_next_level && pair->can_split[LEFT] && sums[LEFT] != parent)
        memcpy(parent, sums[LEFT], slots * sizeof *parent);
    for (unsigned side = 0; side < 2; side++)
        if (pair->can_split[side])
            loops->search(&trainer->model->rules,
                          (struct gbt_column){.sums = sums[side], .slots = slots, .number = number},
                          &piece->best[side]);
    if (trainer->level == 0) /* The root may stay a leaf, whose value needs the total. */
        piece->best[LEFT].total = gbt_unpack(sums[LEFT][slots - 1]);
}

static double profile_clock(const struct gbt_cpu *trainer)
{
    return trainer->profile ? clock_seconds() : 0;
}

static gbt_counts *partial_of(const struct gbt_cpu *trainer, size_t number)
{
    return trainer->partials + number * trainer->partial_columns;
}

static void run_fill(const struct gbt_cpu *trainer, struct piece *piece, unsigned thread)
{
    struct scratch *scratch = &trainer->scratch[thread];
    double start = profile_clock(trainer);
    gbt_counts *counts = trainer->counts + thread * trainer->widest_group;
    if (piece->partials) {
        counts = partial_of(trainer, piece->first_partial);
        memset(counts, 0, piece->columns * sizeof *counts);
    }
    if (gbt_cpu_comes_from_batch(trainer, piece))
        counts = trainer->roots.counts + trainer->lane * trainer->bins.dense_columns +
                 piece->first_place;
    else if (trainer->level == 0)
        fill_root(trainer, piece, counts);
    else
        fill_from_blocks(trainer, piece, counts, scratch->list);
    double filled = profile_clock(trainer);
    for (unsigned i = 0; !piece->partials && i < piece->columns; i++)
        search_column(trainer, piece, piece->first_place + i, counts[i]);
    scratch->fill_seconds += filled - start;
    scratch->search_seconds += profile_clock(trainer) - filled;
}

static void run_stretch(void *context, size_t task, unsigned thread)
{
    const struct gbt_cpu *trainer = context;
    for (size_t i = trainer->stretch_starts[task]; i < trainer->stretch_starts[task + 1]; i++)
        run_fill(trainer, &trainer->fills[i], thread);
}

static void run_merge(void *context, size_t task, unsigned thread)
{
    const struct gbt_cpu *trainer = context;
    struct piece *piece = &trainer->merges[task];
    struct scratch *scratch = &trainer->scratch[thread];
    double start = profile_clock(trainer);
    gbt_packed *restrict counts = trainer->counts[thread * trainer->widest_group];
    size_t slots = trainer->bins.slots;
    for (unsigned i = 0; i < piece->columns; i++) {
        for (unsigned part = 0; part < piece->partials; part++) {
            const gbt_packed *restrict partial =
                partial_of(trainer, piece->first_partial + part)[piece->first_in_partial + i];
            for (size_t bin = 0; bin < slots; bin++)
                counts[bin] += partial[bin];
        }
        search_column(trainer, piece, piece->first_place + i, counts);
    }
    scratch->search_seconds += profile_clock(trainer) - start;
}

static void collect_best(struct gbt_cpu *trainer, const struct piece *pieces, size_t count)
{
    for (const struct piece *piece = pieces; piece < pieces + count; piece++)
        for (unsigned side = 0; side < 2; side++) {
            const struct gbt_candidate *found = &piece->best[side];
            struct gbt_candidate *best = &trainer->pairs[piece->pair].best[side];
            if (gbt_is_better(found->merit, found->split, best->merit, best->split))
                *best = *found;
        }
}

/* Filling and searching alternate within a task, so the wall time is shared out between them. */
static void record_profile(struct gbt_cpu *trainer, double seconds)
{
    double fill = 0;
    double search = 0;
    for (unsigned thread = 0; thread < pool_threads(trainer->pool); thread++) {
        struct scratch *scratch = &trainer->scratch[thread];
        fill += scratch->fill_seconds;
        search += scratch->search_seconds;
        scratch->fill_seconds = 0;
        scratch->search_seconds = 0;
    }
    double fill_share = fill > 0 ? fill / (fill + search) : 0;
    trainer->profile->seconds[GBT_PHASE_HISTOGRAMS] += seconds * fill_share;
    trainer->profile->seconds[GBT_PHASE_SEARCH] += seconds * (1 - fill_share);
    double row_cells = (double)trainer->bins.dense_columns;
    for (size_t i = 0; i < trainer->sparse.group_count; i++)
        row_cells += (double)trainer->sparse.groups[i].cell_count / (double)trainer->bins.rows;
    for (size_t pair = 0; pair < trainer->pair_count; pair++)
        trainer->profile->cells += (double)trainer->pairs[pair].counted_rows * row_cells;
}

static void count_roots(struct gbt_cpu *trainer)
{
    double start = profile_clock(trainer);
    gbt_roots_count(&trainer->roots, trainer->all_gradients, trainer->batch_trees, trainer->pool);
    if (trainer->profile)
        trainer->profile->seconds[GBT_PHASE_HISTOGRAMS] += clock_seconds() - start;
}

void gbt_cpu_search_level(struct gbt_cpu *trainer)
{
    if (trainer->level == 0 && trainer->batch_trees > 0 && trainer->lane == 0)
        count_roots(trainer);
    double start = profile_clock(trainer);
    gbt_cpu_schedule(trainer);
    pool_run(trainer->pool, trainer->stretch_count, run_stretch, trainer);
    pool_run(trainer->pool, trainer->merge_count, run_merge, trainer);
    collect_best(trainer, trainer->merges, trainer->merge_count);
    collect_best(trainer, trainer->fills, trainer->fill_count);
    if (trainer->profile)
        record_profile(trainer, clock_seconds() - start);
}
