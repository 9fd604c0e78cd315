/* What came of training in a loop. */
#pragma once

#include "reports/result/case.h"

/* In rising order of concern. */
enum growth_verdict {
    GROWTH_CLEAN,
    GROWTH_PLATEAU,
    GROWTH_RETAINED,
    GROWTH_INCONCLUSIVE,
    GROWTH_LEAK
};

typedef LIST(double) number_list;

struct growth {
    enum growth_verdict verdict;
    double per_cycle, per_cycle_low, per_cycle_high;
    double detection_floor; /* the smallest growth a cycle that this run would have seen */
    double warmup_cycles;
};

struct resource {
    const char *name, *unit;
    const char *unknown; /* why it was not measured */
    struct growth growth;
    number_list samples; /* one every `cycles_per_sample` cycles */
};

struct leak {
    const char *id;
    struct case_spec spec;
    struct status status;
    enum growth_verdict verdict;
    const char *resource; /* the one that the verdict rests on */
    double bytes_per_cycle, detection_floor_bytes;
    size_t cycles, cycles_per_sample;
    LIST(struct resource) resources;
};
