/* A tally counts the timed rows of a comparison, and says how large a slowdown they could hide. */
#pragma once

#include "reports/result/result.h"

struct tally {
    size_t compared; /* of every kind */
    size_t timed;    /* the rest are among these */
    size_t slower, faster;
    size_t open;                  /* inconclusive */
    size_t look_slower;           /* among the open */
    size_t blind;                 /* so open that they say nothing */
    bool other_times_look_slower; /* such as a first call; and they are open */
    double usual_ratio;           /* the geometric mean */
    double usual_high, highest;   /* of the intervals' upper ends, where nothing was found */
};

struct tally tally_of(const struct result *summary);

/* Whether the machine was too busy for any verdict on speed. */
bool tally_is_blind(struct tally tally);

/* What a sentence calls the user's function or command; NULL if the comparison is of trainers. */
const char *comparison_own_work(const struct result *summary);

#define CHECK_AGAIN_ADVICE                                                                         \
    "To settle the cases that look slower, check again when the machine is calmer, or with a "     \
    "longer --duration."
