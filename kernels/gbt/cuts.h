/* Cuts a column's sorted sample into bins. This file is compiled both as C11 and as OpenCL C.
 *
 * A bin is closed once it holds its share of what is left, or when every distinct value that is
 * left can have a bin of its own. Equal values always share a bin. */
#ifndef GBT_CUTS_H
#define GBT_CUTS_H

#ifdef __OPENCL_VERSION__
#define GBT_GLOBAL __global
#else
#include "kernels/gbt/arithmetic.h"
#define GBT_GLOBAL
#endif

#define GBT_MISSING_KEY 0U

/* All that is kept of a sample. Its values are order keys. */
struct gbt_cuts {
    unsigned missing;
    unsigned median, medians; /* of the values that are not missing, and how many have it */
    unsigned highest;
    unsigned count;
    unsigned below[GBT_BIN_SLOTS], above[GBT_BIN_SLOTS]; /* the values on both sides of each cut */
};

/* The keys must be sorted. */
GBT_INLINE unsigned gbt_count_keys_below(GBT_GLOBAL const unsigned *keys, unsigned count,
                                         unsigned key)
{
    unsigned below = 0;
    while (below < count) {
        unsigned middle = (below + count) / 2;
        if (keys[middle] < key)
            below = middle + 1;
        else
            count = middle;
    }
    return below;
}

/* A gap is a place whose key differs from the one before. This lists up to `most` of them from the
 * end, and returns how many. */
GBT_INLINE unsigned gbt_list_last_gaps(GBT_GLOBAL const unsigned *keys, unsigned count,
                                       unsigned most, unsigned short *gaps)
{
    unsigned found = 0;
    while (found < most && count > 1 && keys[0] != keys[count - 1]) {
        count--;
        if (keys[count - 1] == keys[count])
            count = gbt_count_keys_below(keys, count, keys[count]);
        gaps[found++] = (unsigned short)count;
    }
    return found;
}

/* The first gap from `place` on, or `latest` if that comes first. */
GBT_INLINE unsigned gbt_next_gap(GBT_GLOBAL const unsigned *keys, unsigned place, unsigned latest)
{
    if (place >= latest)
        return latest;
    if (keys[place] != keys[place - 1])
        return place;
    return place + gbt_count_keys_below(keys + place, latest - place, keys[place] + 1);
}

GBT_INLINE void gbt_cut_sample(GBT_GLOBAL const unsigned *keys, unsigned count, unsigned max_bins,
                               GBT_GLOBAL struct gbt_cuts *cuts)
{
    unsigned missing = gbt_count_keys_below(keys, count, GBT_MISSING_KEY + 1);
    keys += missing;
    count -= missing;
    unsigned median = count ? keys[count / 2] : GBT_MISSING_KEY;
    cuts->missing = missing;
    cuts->median = median;
    cuts->medians =
        gbt_count_keys_below(keys, count, median + 1) - gbt_count_keys_below(keys, count, median);
    cuts->highest = count ? keys[count - 1] : GBT_MISSING_KEY;

    unsigned short last_gaps[GBT_BIN_SLOTS];
    unsigned gaps = gbt_list_last_gaps(keys, count, max_bins - 1, last_gaps);
    cuts->count = gaps;
    for (unsigned cut = 0, start = 0; cut < gaps; cut++) {
        unsigned bins_left = max_bins - cut;
        unsigned share = (count - start + bins_left - 1) / bins_left;
        start = gbt_next_gap(keys, start + share, last_gaps[gaps - 1 - cut]);
        cuts->below[cut] = keys[start - 1];
        cuts->above[cut] = keys[start];
    }
}

#endif
