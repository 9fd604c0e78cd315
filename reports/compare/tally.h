/* A tally counts the timed rows of a comparison, and says how large a slowdown they could hide. */
#pragma once

#include "reports/result/result.h"

struct tally {
    size_t compared; /* of every kind */
    size_t timed;    /* the rest are among these */
    size_t slower, faster;
    size_t open;                /* inconclusive */
    size_t look_slower;         /* among the open */
    size_t blind;               /* so open that they say nothing */
    double usual_ratio;         /* the geometric mean */
    double usual_high, highest; /* of the intervals' upper ends, where nothing was found */
};

struct tally tally_of(const struct result *summary);

/* Whether the machine was too busy for any verdict on speed. */
bool tally_is_blind(struct tally tally);

/* Whether the row times the user's own function. */
bool comparison_is_of_a_call(const struct result *after, const struct comparison *row);
