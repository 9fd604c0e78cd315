#include "base/list.h"
#include "kernels/gbt/cpu/loops.h"

#include <criterion/criterion.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_KEYS = 5000, PATTERNS = 7 };

static int compare_keys(const void *a, const void *b)
{
    unsigned first = *(const unsigned *)a;
    unsigned second = *(const unsigned *)b;
    return (first > second) - (first < second);
}

static unsigned key_of_pattern(unsigned pattern, unsigned i)
{
    unsigned random = gbt_mix(i + 1);
    float scattered = (float)(int)random;
    const float values[PATTERNS] = {
        scattered,
        (float)i,
        -(float)i,
        (float)(random % 3),
        random % 30 ? 0 : scattered,
        random % 3 ? NAN : scattered,
        random % 2 ? INFINITY : -INFINITY,
    };
    return gbt_order_key(values[pattern]);
}

/* The key after the last must stay as it is. */
static void expect_sorted(const unsigned given[MOST_KEYS + 1], unsigned count)
{
    static unsigned keys[MOST_KEYS + 1];
    static unsigned expected[MOST_KEYS + 1];
    memcpy(expected, given, sizeof expected);
    qsort(expected, count, sizeof *expected, compare_keys);
    for (const struct gbt_loops *const *loops = gbt_all_loops; *loops; loops++) {
        if (!(*loops)->supported())
            continue;
        unsigned *spare = calloc(count + 1, sizeof *spare);
        memcpy(keys, given, sizeof keys);
        (*loops)->keys->sort(keys, spare, count);
        cr_assert_arr_eq(keys, expected, sizeof keys, "%s, %u keys", (*loops)->name, count);
        cr_assert_eq(spare[count], 0);
        free(spare);
    }
}

Test(keys, every_instruction_set_sorts_as_qsort_does)
{
    static unsigned keys[MOST_KEYS + 1];
    for (unsigned pattern = 0; pattern < PATTERNS; pattern++) {
        for (unsigned i = 0; i <= MOST_KEYS; i++)
            keys[i] = key_of_pattern(pattern, i);
        for (unsigned count = 0; count <= MOST_KEYS; count += 1 + count / 16)
            expect_sorted(keys, count);
    }
}

/* The vector quicksort takes the median of 16 evenly spaced keys as its pivot. Here half of those
 * are always the highest keys, so each partition takes off only 8, until the radix sort must take
 * over. */
Test(keys, the_unluckiest_pivots_still_sort)
{
    enum { SAMPLED = 16, LEVELS = 50 };
    static unsigned keys[MOST_KEYS + 1];
    static unsigned places[MOST_KEYS];
    for (unsigned i = 0; i < MOST_KEYS; i++) {
        places[i] = i;
        keys[i] = 1 + gbt_mix(i) % 1000;
    }
    unsigned left = MOST_KEYS;
    for (unsigned level = 0; level < LEVELS; level++) {
        unsigned step = left / SAMPLED;
        for (unsigned i = SAMPLED / 2; i-- > 0;) {
            unsigned *place = &places[(size_t)i * step];
            keys[*place] = left--;
            memmove(place, place + 1, (left - i * step) * sizeof *place);
        }
    }
    expect_sorted(keys, MOST_KEYS);
}

static void expect_keys_of_tile(const struct gbt_loops *loops, struct gbt_tile tile)
{
    unsigned keys[GBT_TILE_COLUMNS + 1][GBT_TILE_ROWS] = {{0}};
    loops->keys->load(&tile, keys[0], GBT_TILE_ROWS);
    for (size_t column = 0; column < tile.columns; column++)
        for (size_t i = 0; i < tile.row_count; i++)
            cr_assert_eq(keys[column][i],
                         gbt_order_key(tile.values[tile.rows[i] * tile.stride + column]), "%s",
                         loops->name);
    cr_assert_eq(keys[tile.columns][0], 0, "%s wrote a column too many", loops->name);
}

Test(keys, every_instruction_set_loads_any_tile)
{
    enum { ROWS = 50, COLUMNS = 19 };
    static const float odd[] = {NAN, -NAN, -0.0F, 0, INFINITY, -INFINITY, 1e-42F};
    float values[ROWS * COLUMNS];
    unsigned rows[ROWS];
    for (unsigned i = 0; i < COUNT_OF(values); i++)
        values[i] = i % 3 ? (float)(int)gbt_mix(i) : odd[i % COUNT_OF(odd)];
    for (unsigned i = 0; i < ROWS; i++)
        rows[i] = gbt_mix(i) % ROWS;
    struct gbt_tile tile = {.values = values + 3, .stride = COLUMNS, .rows = rows};
    for (const struct gbt_loops *const *loops = gbt_all_loops; *loops; loops++)
        for (tile.columns = 1; (*loops)->supported() && tile.columns <= GBT_TILE_COLUMNS;
             tile.columns++)
            for (tile.row_count = 1; tile.row_count <= ROWS; tile.row_count += 7)
                expect_keys_of_tile(*loops, tile);
}
