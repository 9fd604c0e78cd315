/* A rise is a point at which a series goes up, and never comes down again. A steady leak has one at
 * every sample, a rare leak has a few with pauses between them, and a full cache has had its last.
 */
#pragma once

#include <stdbool.h>
#include <stddef.h>

struct series {
    const double *samples;
    size_t count;
    double cycles_per_sample;
    double resolution; /* a change of this much or less means nothing */
    bool is_noisy;     /* it moves in uneven steps by itself, as the pages under an allocator do */
};

/* Places and pauses are counted in samples. */
struct rises {
    size_t count, first, last;
    double total, smallest, largest, first_size;
    size_t shortest_gap, longest_gap; /* from one to the next */
    size_t quiet;                     /* after the last, as far as the series can be trusted */
};

/* Those of more than `tolerance`, from the sample `from` on. */
struct rises rises_find(struct series series, size_t from, double tolerance);

/* The lowest of the last few samples. A single one might lie on a sawtooth. */
double series_final_level(struct series series);

/* The most by which it has come down from a peak. */
double series_largest_fall(struct series series);
