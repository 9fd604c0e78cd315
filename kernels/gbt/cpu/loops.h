/* A `gbt_loops` is a table of the trainer's inner loops that gain from wide vectors. There is one
 * table for each instruction set, and all of them give the same bits. */
#pragma once

#include "kernels/gbt/keys.h"

#include <stddef.h>
#include <stdint.h>

/* Both sums in one word, so that a histogram takes one add a cell. The hessian is never negative
 * and never overflows, so nothing carries into the gradient above it. */
typedef uint64_t gbt_packed;

GBT_INLINE gbt_packed gbt_pack(struct gbt_sums sums)
{
    return (gbt_packed)(unsigned)sums.gradient << 32 | (unsigned)sums.hessian;
}

GBT_INLINE struct gbt_sums gbt_unpack(gbt_packed packed)
{
    return (struct gbt_sums){.gradient = (int)(packed >> 32), .hessian = (int)packed};
}

/* The sums of several trees side by side, in one cache line. */
enum { GBT_LANES = 8 };
typedef gbt_packed gbt_lanes __attribute__((vector_size(GBT_LANES * sizeof(gbt_packed))));

/* One column's histogram. The extra line keeps the columns out of each other's cache sets. */
typedef gbt_lanes gbt_lane_counts[GBT_BIN_SLOTS + 1];

/* Consecutive rows of some neighbouring columns. */
struct gbt_lane_job {
    gbt_lane_counts *counts; /* [column] */
    const uint8_t *bins;     /* the first column's in the first row */
    const gbt_lanes *gradients;
    size_t rows, columns, row_bytes;
};

/* What the softmax of each row needs from the scores that a round starts with. */
struct gbt_softmax {
    float *highest_scores, *sums_of_terms;
};

/* Consecutive rows that need gradients. */
struct gbt_gradient_job {
    const float *scores, *targets;
    gbt_packed *gradients;
    unsigned count;
    unsigned first_salted_row; /* the first row's number plus the tree's salt */
    float scale;

    /* For softmax. The job of class 0 fills `softmax`, from all classes' scores. */
    unsigned class_number;
    size_t class_stride; /* from a score to the same row's score for the next class */
    struct gbt_softmax softmax;
};

/* A column's running sums over its bins. */
struct gbt_column {
    const gbt_packed *sums;
    unsigned slots;
    unsigned number;
};

/* On the CPU, the bins of up to so many columns lie side by side: a whole cache line. */
enum { GBT_WIDEST_GROUP = 64 };

struct gbt_loops {
    const char *name;
    bool (*supported)(void);

    const struct gbt_key_loops *keys;

    /* Returns the sum of the gradients' sizes. */
    unsigned (*gradients)(const struct gbt_rules *rules, const struct gbt_gradient_job *job);

    gbt_packed (*add_up)(const gbt_packed *values, size_t count);

    /* Adds each row's gradients to the counts of its bins. */
    void (*add_lanes)(const struct gbt_lane_job *job);

    /* Writes the running sums of `counts`, and clears `counts`. */
    void (*accumulate)(gbt_packed *counts, gbt_packed *sums, unsigned slots);

    /* `rest` may be `whole`. */
    void (*subtract)(const gbt_packed *whole, const gbt_packed *part, gbt_packed *rest,
                     unsigned slots);

    /* Replaces `best` if the column has a better split. Columns must come in rising order. */
    void (*search)(const struct gbt_rules *rules, struct gbt_column column,
                   struct gbt_candidate *best);

    /* Moves the rows that go left to the front, in order, and returns their number. `spare` has
     * room for count + 32 rows. */
    size_t (*partition)(uint16_t *rows, size_t count, const uint8_t *column, unsigned split,
                        uint16_t *spare);
};

/* The widest come first. The list ends with the portable loops and then NULL. */
extern const struct gbt_loops *const gbt_all_loops[];

/* Returns the named loops, or the widest for "". Returns NULL if this CPU cannot run them. */
const struct gbt_loops *gbt_find_loops(const char *name);
