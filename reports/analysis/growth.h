/* Whether a series grows without end. */
#pragma once

#include "reports/result/leak.h"

enum { GROWTH_MIN_SAMPLES = 32 };

struct series {
    const double *samples;
    size_t count;
    double cycles_per_sample;
    double resolution; /* a change of this much or less means nothing */
};

/* Gives clean, plateau, inconclusive or leak. */
struct growth growth_judge(struct series series);

/* Sets the verdict and figures of a leak check from those of its resources. */
void leak_conclude(struct leak *leak);
