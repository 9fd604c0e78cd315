/* Results of a simulated machine. */
#pragma once

#include "reports/result/result.h"

#include <stdint.h>

struct simulation {
    uint64_t seed;
    double jitter; /* of each sample, as a share */
    double flip;   /* the chance at each sample that the machine changes its speed */
    bool is_slow;  /* then all takes 190 / 85 times as long */
};

/* Adds an input with one GPU, four cases on it and on the CPU, and controls. The GPU's cases take
 * `factor` times as long. */
struct result *made_up_input(struct result *summary, struct simulation *machine, double factor);

/* An empty summary with the usual threshold. It lasts until the next. */
struct result *made_up_summary(void);
