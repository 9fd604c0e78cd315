#include "kernels/gbt/keys.h"

enum { SORT_BATCH = 4 };

static void load_keys(const struct gbt_tile *tile, unsigned *keys, size_t stride)
{
    for (size_t column = 0; column < tile->columns; column++) {
        float values[GBT_TILE_ROWS];
        for (size_t i = 0; i < tile->row_count; i++)
            values[i] = tile->values[tile->rows[i] * tile->stride + column];
        for (size_t i = 0; i < tile->row_count; i++) /* apart, so that it vectorises */
            keys[column * stride + i] = gbt_order_key(values[i]);
    }
}

/* A CPU may hold a load back until the places of all earlier stores are known. So a batch of keys
 * is read, and its places are found, before any is stored. That halves the sort on an EPYC. */
GBT_INLINE void move_batch(const unsigned *from, size_t count, unsigned shift, unsigned *starts,
                           unsigned *to)
{
    unsigned keys[SORT_BATCH];
    unsigned places[SORT_BATCH];
    for (size_t i = 0; i < count; i++)
        keys[i] = from[i];
    for (size_t i = 0; i < count; i++)
        places[i] = starts[keys[i] >> shift & 255]++;
    for (size_t i = 0; i < count; i++)
        to[places[i]] = keys[i];
}

static void radix_sort(unsigned *keys, unsigned *spare, size_t count)
{
    unsigned starts[4][256] = {{0}};
    for (size_t i = 0; i < count; i++)
        for (unsigned digit = 0; digit < 4; digit++)
            starts[digit][keys[i] >> 8 * digit & 255]++;
#pragma GCC unroll 4
    for (unsigned digit = 0; digit < 4; digit++) {
        const unsigned *from = digit % 2 ? spare : keys;
        unsigned *to = digit % 2 ? keys : spare;
        for (unsigned value = 0, sum = 0; value < 256; value++) {
            sum += starts[digit][value];
            starts[digit][value] = sum - starts[digit][value];
        }
        size_t done = 0;
        for (; done + SORT_BATCH <= count; done += SORT_BATCH)
            move_batch(from + done, SORT_BATCH, 8 * digit, starts[digit], to);
        move_batch(from + done, count - done, 8 * digit, starts[digit], to);
    }
}

/* Takes out the keys that equal `key`, if there are many. Returns how many it took. */
static size_t take_out_common(unsigned *keys, size_t count, unsigned key)
{
    unsigned equal = 0;
    for (size_t i = 0; i < count; i++)
        equal += keys[i] == key;
    if (equal < count / 8)
        return 0;
    size_t others = 0;
    for (size_t i = 0; i < count; i++) {
        unsigned own = keys[i];
        keys[others] = own;
        others += own != key;
    }
    return equal;
}

static void put_back(unsigned *sorted, size_t count, unsigned key, size_t copies)
{
    size_t below = gbt_count_keys_below(sorted, (unsigned)count, key);
    memmove(sorted + below + copies, sorted + below, (count - below) * sizeof *sorted);
    for (size_t i = 0; i < copies; i++)
        sorted[below + i] = key;
}

/* Many equal keys make the radix sort slow, so zeros and missing values wait outside. */
static void sort_keys(unsigned *keys, unsigned *spare, size_t count)
{
    size_t missing = take_out_common(keys, count, GBT_MISSING_KEY);
    size_t zeros = take_out_common(keys, count - missing, gbt_order_key(0));
    radix_sort(keys, spare, count - missing - zeros);
    put_back(keys, count - missing - zeros, gbt_order_key(0), zeros);
    put_back(keys, count - missing, GBT_MISSING_KEY, missing);
}

/* Several searches run at once, because each step of one waits for the step before. A step adds its
 * comparison to the index, because a branch on it could not be predicted. */
static void find_bins(const struct gbt_search_tree *tree, const unsigned keys[GBT_TILE_ROWS],
                      uint8_t bins[GBT_TILE_ROWS])
{
    enum { SEARCHES_AT_ONCE = 4 };
    for (size_t first = 0; first < GBT_TILE_ROWS; first += SEARCHES_AT_ONCE) {
        size_t at[SEARCHES_AT_ONCE] = {1, 1, 1, 1};
#pragma GCC unroll 8
        for (unsigned level_size = 1; level_size < GBT_BIN_SLOTS; level_size *= 2)
            for (unsigned i = 0; i < SEARCHES_AT_ONCE; i++)
                at[i] = 2 * at[i] + (tree->keys[at[i]] < keys[first + i]);
        for (unsigned i = 0; i < SEARCHES_AT_ONCE; i++)
            bins[first + i] = (uint8_t)at[i];
    }
}

const struct gbt_key_loops gbt_portable_key_loops = {
    .load = load_keys, .sort = sort_keys, .find_bins = find_bins};
