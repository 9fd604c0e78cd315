/* Bins a table whose values are on the device. Values are read as bits, because a device may treat
 * a denormal float as zero. */

/* The same as `gbt_order_key`. */
static uint order_key(uint bits)
{
    uint size = bits & 0x7FFFFFFFU;
    if (size > 0x7F800000U)
        return GBT_MISSING_KEY;
    bool is_negative = bits > 0x80000000U;
    return is_negative ? ~bits : bits | 0x80000000U;
}

/* The sort is bitonic: sorted runs of `length` keys rise and fall in turn, and each two are merged
 * into one. A step of a merge orders the pairs of keys that lie `distance` apart. */
static uint first_of_pair(uint pair, uint distance)
{
    return 2 * pair - (pair & (distance - 1));
}

static uint2 order_pair(uint first, uint second, uint place, uint length)
{
    bool falls = place % GBT_SAMPLE_ROWS & length;
    return (first < second) == falls ? (uint2)(second, first) : (uint2)(first, second);
}

/* Neighbouring items take neighbouring columns, which share cache lines. */
__kernel __attribute__((reqd_work_group_size(COUNT_GROUP, 1, 1))) void
take_samples(uint rows, uint columns, uint first_column, uint count, __global const uint *values,
             __global uint *samples)
{
    uint number = get_global_id(0) / count;
    uint column = get_global_id(0) % count;
    size_t row = gbt_sample_row(number, rows);
    samples[column * GBT_SAMPLE_ROWS + number] =
        order_key(values[row * columns + first_column + column]);
}

/* Takes all steps that stay within a tile, for the runs from `length` up to `longest`. */
__kernel __attribute__((reqd_work_group_size(COUNT_GROUP, 1, 1))) void
sort_tiles(uint length, uint longest, __global uint *samples)
{
    __local uint tile[SORT_TILE];
    uint start = get_group_id(0) * SORT_TILE;
    for (uint done = 0; done < SORT_TILE; done += COUNT_GROUP)
        tile[done + get_local_id(0)] = samples[start + done + get_local_id(0)];
    barrier(CLK_LOCAL_MEM_FENCE);
    for (; length <= longest; length *= 2)
        for (uint distance = min(length, (uint)SORT_TILE) / 2; distance > 0; distance /= 2) {
            for (uint done = 0; done < SORT_TILE / 2; done += COUNT_GROUP) {
                uint i = first_of_pair(done + get_local_id(0), distance);
                uint2 pair = order_pair(tile[i], tile[i + distance], start + i, length);
                tile[i] = pair.x;
                tile[i + distance] = pair.y;
            }
            barrier(CLK_LOCAL_MEM_FENCE);
        }
    for (uint done = 0; done < SORT_TILE; done += COUNT_GROUP)
        samples[start + done + get_local_id(0)] = tile[done + get_local_id(0)];
}

/* Takes one step whose pairs lie in different tiles. */
__kernel __attribute__((reqd_work_group_size(COUNT_GROUP, 1, 1))) void
merge_tiles(uint length, uint distance, __global uint *samples)
{
    uint i = first_of_pair(get_global_id(0), distance);
    uint2 pair = order_pair(samples[i], samples[i + distance], i, length);
    samples[i] = pair.x;
    samples[i + distance] = pair.y;
}

/* Each cut depends on the one before, so a column is one item's work. It gets a work-group to
 * itself, where it does not wait for items that take other branches. */
__kernel __attribute__((reqd_work_group_size(1, 1, 1))) void
cut_samples(uint first_column, uint max_bins, __global const uint *samples,
            __global struct gbt_cuts *cuts)
{
    gbt_cut_sample(samples + get_global_id(0) * GBT_SAMPLE_ROWS, GBT_SAMPLE_ROWS, max_bins,
                   cuts + first_column + get_global_id(0));
}

/* A work-group bins some rows of one group of columns. `trees` has each column's
 * `gbt_search_tree`. The columns that fill up the last group get bin 0, where they offer no split.
 */
__kernel __attribute__((reqd_work_group_size(COUNT_GROUP, 1, 1))) void
bin_rows(uint rows, uint columns, __global const uint *values, __global const uint *trees,
         __global uchar *by_row)
{
    __local uint edges[GBT_BIN_SLOTS][GBT_GROUP_COLUMNS]; /* a memory bank for each column */
    uint groups = (columns + GBT_GROUP_COLUMNS - 1) / GBT_GROUP_COLUMNS;
    uint group = get_group_id(0) % groups;
    uint within = get_local_id(0) % GBT_GROUP_COLUMNS;
    uint own_row = get_local_id(0) / GBT_GROUP_COLUMNS;
    uint rows_at_once = COUNT_GROUP / GBT_GROUP_COLUMNS;
    size_t column = group * GBT_GROUP_COLUMNS + within;
    bool is_real = column < columns;
    for (uint node = own_row; node < GBT_BIN_SLOTS; node += rows_at_once)
        edges[node][within] = is_real ? trees[column * GBT_BIN_SLOTS + node] : 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    uint step = get_num_groups(0) / groups * rows_at_once;
    for (uint row = get_group_id(0) / groups * rows_at_once + own_row; row < rows; row += step) {
        uint key = is_real ? order_key(values[(size_t)row * columns + column]) : 0;
        uint node = 1;
#pragma unroll
        for (uint level_size = 1; level_size < GBT_BIN_SLOTS; level_size *= 2)
            node = 2 * node + (edges[node][within] < key);
        by_row[((size_t)group * rows + row) * GBT_GROUP_COLUMNS + within] = (uchar)node;
    }
}
