/* Prefix sums, sibling subtraction and split search, fused. A work-group takes one slab of one
 * pair of siblings; a work-item takes a run of bins of one column. */

#define RUNS (SEARCH_GROUP / SLAB_COLUMNS)
#define RUN_BINS (GBT_BIN_SLOTS / RUNS)

static inline int2 load_bin(__global const int *column, uint bin)
{
    return (int2)(column[bin * BIN_WORDS], column[bin * BIN_WORDS + SLAB_COLUMNS]);
}

static inline void store_bin(__global int *column, uint bin, int2 sums)
{
    column[bin * BIN_WORDS] = sums.x;
    column[bin * BIN_WORDS + SLAB_COLUMNS] = sums.y;
}

static inline struct gbt_sums as_sums(int2 pair)
{
    struct gbt_sums sums = {pair.x, pair.y};
    return sums;
}

/* A child's running sums over one run of bins. */
struct run {
    int2 sums[RUN_BINS];
    int2 missing, total;
};

static inline void try_direction(struct gbt_rules rules, const struct run *run, uint first_split,
                                 int2 not_left, struct gbt_candidate *best)
{
#pragma unroll
    for (uint i = 0; i < RUN_BINS; i++) {
        struct gbt_sums left = as_sums(run->sums[i] - not_left);
        int merit = gbt_merit(rules, left, best->total);
        if (merit > best->merit) {
            best->merit = merit;
            best->split = first_split + i;
            best->left = left;
        }
    }
}

static inline struct gbt_candidate best_of_run(struct gbt_rules rules, const struct run *run,
                                               uint column, uint first_bin, bool wanted)
{
    struct gbt_candidate best = {0, gbt_split(column, 0, first_bin), {0, 0}, as_sums(run->total)};
    if (wanted && gbt_can_split(rules, best.total)) {
        try_direction(rules, run, gbt_split(column, 0, first_bin), (int2)(0), &best);
        if (run->missing.x | run->missing.y)
            try_direction(rules, run, gbt_split(column, 1, first_bin), run->missing, &best);
    }
    return best;
}

static inline void store_run(__global int *column, const struct run *run, uint first_bin,
                             uint slots)
{
#pragma unroll
    for (uint i = 0; i < RUN_BINS; i++)
        if (first_bin + i < slots)
            store_bin(column, first_bin + i, run->sums[i]);
}

/* `pairs` is 0 at the roots. `kept` is [path][slab][bin][BIN_WORDS] of running sums: the left child
 * takes its parent's place. `counts` is cleared for the next level. */
__kernel __attribute__((reqd_work_group_size(SEARCH_GROUP, 1, 1))) void
search_splits(uint pairs, struct gbt_shape shape, struct gbt_rules rules,
              __global const uint *counted_children, __global int *counts, __global int *kept,
              __global struct gbt_candidate *candidates)
{
    __local int2 run_totals[RUNS][SLAB_COLUMNS];
    __local int2 missing[SLAB_COLUMNS];
    __local int highest_merit[2];
    __local uint lowest_split[2];

    uint item = get_local_id(0);
    uint lane = item % SLAB_COLUMNS;
    uint run = item / SLAB_COLUMNS;
    uint first_bin = run * RUN_BINS;
    uint slab = get_group_id(0) % shape.slabs;
    uint pair = get_group_id(0) / shape.slabs;
    uint column = slab * SLAB_COLUMNS + lane;
    uint counted = pairs ? counted_children[pairs + pair] : COUNT_LEFT;
    if (counted == COUNT_NEITHER) {
        struct gbt_candidate none = {0, 0, {0, 0}, {0, 0}};
        if (item < 2)
            candidates[(pair + item * pairs) * shape.slabs + slab] = none;
        return;
    }
    bool has_parent = pairs != 0;
    size_t slab_words = shape.slots * BIN_WORDS;
    __global int *own_counts = counts + get_group_id(0) * slab_words + lane;
    __global int *parent = kept + get_group_id(0) * slab_words + lane;

    struct run small, large;
#pragma unroll
    for (uint i = 0; i < RUN_BINS; i++) {
        uint bin = first_bin + i;
        small.sums[i] = bin < shape.slots ? load_bin(own_counts, bin) : (int2)(0);
        large.sums[i] = has_parent ? load_bin(parent, min(bin, shape.slots - 1)) : (int2)(0);
    }
    large.missing = has_parent ? load_bin(parent, 0) : (int2)(0);
    large.total = has_parent ? load_bin(parent, shape.slots - 1) : (int2)(0);
    int2 running = (int2)(0);
#pragma unroll
    for (uint i = 0; i < RUN_BINS; i++) {
        if (small.sums[i].x | small.sums[i].y)
            store_bin(own_counts, first_bin + i, (int2)(0));
        running += small.sums[i];
        small.sums[i] = running;
    }
    run_totals[run][lane] = running;
    if (run == 0)
        missing[lane] = small.sums[0];
    if (item < 2) {
        highest_merit[item] = 0;
        lowest_split[item] = UINT_MAX;
    }
    barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);

    int2 before = (int2)(0);
    small.total = (int2)(0);
    for (uint other = 0; other < RUNS; other++) {
        before = other == run ? small.total : before;
        small.total += run_totals[other][lane];
    }
    small.missing = missing[lane];
    large.missing -= small.missing;
    large.total -= small.total;
#pragma unroll
    for (uint i = 0; i < RUN_BINS; i++) {
        small.sums[i] += before;
        large.sums[i] -= small.sums[i];
    }
    uint small_path = counted == COUNT_RIGHT ? pairs : 0;
    uint large_path = pairs - small_path;
    if (max(4 * pairs, 2 * shape.trees) < shape.paths * shape.trees) {
        store_run(parent + small_path * shape.slabs * slab_words, &small, first_bin, shape.slots);
        if (pairs)
            store_run(parent + large_path * shape.slabs * slab_words, &large, first_bin,
                      shape.slots);
    }
    bool in_range = column < shape.columns && first_bin < shape.slots;
    struct gbt_candidate best_small = best_of_run(rules, &small, column, first_bin, in_range);
    struct gbt_candidate best_large =
        best_of_run(rules, &large, column, first_bin, has_parent && in_range);

    if (best_small.merit)
        atomic_max(&highest_merit[0], best_small.merit);
    if (best_large.merit)
        atomic_max(&highest_merit[1], best_large.merit);
    barrier(CLK_LOCAL_MEM_FENCE);
    /* Where nothing has merit, item 0 alone reports that. */
    if (best_small.merit == highest_merit[0] && (best_small.merit || item == 0))
        atomic_min(&lowest_split[0], best_small.split);
    if (best_large.merit == highest_merit[1] && (best_large.merit || item == 0))
        atomic_min(&lowest_split[1], best_large.split);
    barrier(CLK_LOCAL_MEM_FENCE);
    if (best_small.split == lowest_split[0])
        candidates[(pair + small_path) * shape.slabs + slab] = best_small;
    if (best_large.split == lowest_split[1] && pairs)
        candidates[(pair + large_path) * shape.slabs + slab] = best_large;
}
