#include "kernels/gbt/cuts.h"
#include "tests/support/tables.h"

#include <criterion/criterion.h>

enum { MOST_KEYS = 2000 };

/* Runs of equal keys, whose usual length changes now and then. */
static void make_sorted_keys(unsigned *keys, unsigned count, uint64_t *state)
{
    unsigned run_length = 1;
    for (unsigned i = 0, key = 1; i < count; i++) {
        if (next_random(state) % 200 == 0)
            run_length = 1U << next_random(state) % 9;
        key += next_random(state) % run_length == 0;
        keys[i] = key;
    }
}

/* The rule as it is stated, one key at a time. */
static unsigned cut_plainly(const unsigned *keys, unsigned count, unsigned max_bins,
                            unsigned *places)
{
    unsigned gaps_left = 0;
    for (unsigned i = 1; i < count; i++)
        gaps_left += keys[i] != keys[i - 1];
    unsigned cuts = 0;
    for (unsigned i = 1, start = 0; i < count && cuts + 1 < max_bins; i++) {
        unsigned bins_left = max_bins - cuts;
        if (keys[i] == keys[i - 1])
            continue;
        if (gaps_left < bins_left || (i - start) * bins_left >= count - start)
            places[cuts++] = start = i;
        gaps_left--;
    }
    return cuts;
}

Test(cuts, follow_the_plain_rule)
{
    for (unsigned seed = 0; seed < 2000; seed++) {
        uint64_t state = seed;
        unsigned missing = next_random(&state) % 3;
        unsigned count = next_random(&state) % (seed % 4 ? MOST_KEYS - 2 : 5);
        unsigned max_bins = 2 + next_random(&state) % (seed % 3 ? 254 : 12);
        unsigned sample[MOST_KEYS] = {GBT_MISSING_KEY};
        unsigned *keys = sample + missing;
        make_sorted_keys(keys, count, &state);
        unsigned places[GBT_BIN_SLOTS];
        struct gbt_cuts cuts;
        gbt_cut_sample(sample, missing + count, max_bins, &cuts);
        bool is_same =
            cuts.missing == missing && cuts.count == cut_plainly(keys, count, max_bins, places);
        for (unsigned i = 0; is_same && i < cuts.count; i++)
            is_same = cuts.below[i] == keys[places[i] - 1] && cuts.above[i] == keys[places[i]];
        cr_assert(is_same, "seed %u", seed);
    }
}
