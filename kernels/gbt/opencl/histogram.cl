/* Counts the rows of a level's smaller children into `counts`, [pair][slab][bin][BIN_WORDS]. */

/* Flushing a histogram takes about as long as counting this many rows. */
#define FLUSH_COST (2 * COUNT_GROUP)
#define ROWS_IN_FLIGHT 4

/* Each of 32 neighbouring work-items is on a different word of a bin at any moment: item i takes
 * column (step ^ i) % 16, and half of them add the hessian first. So no two share a bank. */
static inline void count_row(__local int *histogram, uint4 bins, int2 sums, uint lane)
{
    bins = lane & 4 ? bins.yxwz : bins;
    bins = lane & 8 ? bins.zwxy : bins;
    sums = lane & 16 ? sums.yx : sums;
    uint words[4] = {bins.x, bins.y, bins.z, bins.w};
#pragma unroll
    for (uint step = 0; step < SLAB_COLUMNS; step++) {
        uint bin = words[step / 4] >> 8 * ((step ^ lane) & 3) & 255;
        uint at = bin * BIN_WORDS + (step ^ lane);
        atomic_add(histogram + at, sums.x);
        atomic_add(histogram + (at ^ SLAB_COLUMNS), sums.y);
    }
}

/* The root has every row, in order. Other nodes have a list of (row, gradient, hessian). */
static inline int4 entry_at(uint at, uint pairs, __global const int2 *gradients,
                            __global const int4 *list)
{
    return pairs ? list[at] : (int4)((int)at, gradients[at], 0);
}

static inline void count_rows(__local int *histogram, uint begin, uint end, uint pairs,
                              __global const uint4 *bins, __global const int2 *gradients,
                              __global const int4 *list)
{
    uint item = get_local_id(0);
    for (uint at = begin + item; at < end; at += ROWS_IN_FLIGHT * COUNT_GROUP) {
        int4 entries[ROWS_IN_FLIGHT];
        uint4 row_bins[ROWS_IN_FLIGHT];
#pragma unroll
        for (uint i = 0; i < ROWS_IN_FLIGHT; i++)
            entries[i] = entry_at(min(at + i * COUNT_GROUP, end - 1), pairs, gradients, list);
#pragma unroll
        for (uint i = 0; i < ROWS_IN_FLIGHT; i++)
            row_bins[i] = bins[(size_t)entries[i].x * 2];
#pragma unroll
        for (uint i = 0; i < ROWS_IN_FLIGHT; i++)
            if (at + i * COUNT_GROUP < end)
                count_row(histogram, row_bins[i], entries[i].yz, item % BIN_WORDS);
    }
}

static inline uint cost_of(uint rows)
{
    return rows ? rows + FLUSH_COST : 0;
}

static inline uint rows_of(uint pair, uint pairs, struct gbt_shard shard,
                           __global const uint *list_sizes)
{
    return pairs ? list_sizes[pairs + pair] : shard.rows;
}

/* `pairs` is 0 at the roots, each of which then stands for a pair. The pairs' costs are laid end to
 * end, and each work-group takes an equal stretch for one slab, so a launch of fixed size is
 * balanced whatever the trees' shapes. */
__kernel __attribute__((reqd_work_group_size(COUNT_GROUP, 1, 1))) void
count_histograms(uint pairs, struct gbt_shape shape, struct gbt_shard shard,
                 __global const uint4 *by_row, __global const int2 *gradients,
                 __global const int4 *list, __global const uint *list_starts,
                 __global const uint *list_sizes, __global int *counts)
{
    __local int histogram[GBT_BIN_SLOTS * BIN_WORDS];
    uint slab = get_group_id(0) % shape.slabs;
    uint worker = get_group_id(0) / shape.slabs;
    uint workers = get_num_groups(0) / shape.slabs;
    uint words = shape.slots * BIN_WORDS;
    __global const uint4 *bins = by_row + (size_t)(slab / 2) * shard.rows * 2 + slab % 2;

    uint total = pairs ? 0 : (shape.trees - 1) * cost_of(shard.rows) + shard.rows;
    for (uint pair = 0; pair < pairs; pair++)
        total += cost_of(list_sizes[pairs + pair]);
    uint share = max((total + workers - 1) / workers, (uint)COUNT_GROUP);
    uint at = min(worker * share, total);
    uint stop = min(at + share, total);

    uint pair = 0;
    uint pair_start = 0;
    while (at < stop) {
        uint rows = rows_of(pair, pairs, shard, list_sizes);
        while (pair_start + cost_of(rows) <= at) {
            pair_start += cost_of(rows);
            rows = rows_of(++pair, pairs, shard, list_sizes);
        }
        uint first = pairs ? list_starts[pairs + pair] : 0;
        uint begin = first + min(at - pair_start, rows);
        uint end = first + min(stop - pair_start, rows);
        uint touched = begin < end ? words : 0;
        for (uint i = get_local_id(0); i < touched; i += COUNT_GROUP)
            histogram[i] = 0;
        barrier(CLK_LOCAL_MEM_FENCE);
        count_rows(histogram, begin, end, pairs, bins, gradients + (pairs ? 0 : pair * shard.rows),
                   list);
        barrier(CLK_LOCAL_MEM_FENCE);
        __global int *target = counts + (size_t)(pair * shape.slabs + slab) * words;
        for (uint i = get_local_id(0); i < touched; i += COUNT_GROUP)
            if (histogram[i])
                atomic_add(target + i, histogram[i]);
        at = pair_start + cost_of(rows);
    }
}
