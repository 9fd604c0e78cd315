/* Sets a training up on the device. */

/* New buffers hold anything, and clEnqueueFillBuffer is one more thing for a driver to get wrong.
 */
__kernel __attribute__((reqd_work_group_size(ROUTE_GROUP, 1, 1))) void
clear_words(__global uint *words, uint count)
{
    for (uint i = get_global_id(0); i < count; i += get_global_size(0))
        words[i] = 0;
}

/* Makes the column copy here, so that the table crosses the bus once. */
__kernel __attribute__((reqd_work_group_size(ROUTE_GROUP, 1, 1))) void
copy_to_columns(struct gbt_shape shape, struct gbt_shard shard, __global const uint4 *by_row,
                __global uchar *by_column)
{
    for (uint row = get_global_id(0); row < shard.rows; row += get_global_size(0))
        for (uint slab = 0; slab < shape.slabs; slab++) {
            uint4 bins = by_row[((size_t)(slab / 2) * shard.rows + row) * 2 + slab % 2];
            uint words[4] = {bins.x, bins.y, bins.z, bins.w};
#pragma unroll
            for (uint i = 0; i < SLAB_COLUMNS; i++) {
                size_t column = slab * SLAB_COLUMNS + i;
                if (column < shape.columns)
                    by_column[column * shard.rows + row] = (uchar)(words[i / 4] >> 8 * (i % 4));
            }
        }
}

/* Each word has an odd weight of its own, so a change in any one word changes the sum. */
__kernel __attribute__((reqd_work_group_size(ROUTE_GROUP, 1, 1))) void
sum_words(__global const uint *words, ulong count, __global uint *sum)
{
    uint own = 0;
    for (ulong i = get_global_id(0); i < count; i += get_global_size(0))
        own += words[i] * (2 * (uint)i + 1);
    atomic_add(sum, own);
}
