/* A burn-in is one device's part of `verify --duration`: the same training over and over, each
 * held to the model hash that every sound machine gives. Times count from the command's start. */
#pragma once

#include "base/list.h"
#include "reports/result/spec.h"
#include "reports/result/status.h"

/* A stretch of `seconds` that ends at `at_s`, with the means over it. */
struct burn_moment {
    double at_s, seconds;
    double trees_per_s;
    double clock_mhz, celsius, watts;
    double throttled_share; /* of the readings, in which the device said that it was held back */
    const char *throttling; /* the last reason that it gave */
};

struct wrong_training {
    double at_s;
    const char *time; /* UTC */
    const char *model_hash;
    bool table_changed; /* in the device's memory */
    unsigned copy;      /* of the table, counting from 0 */
    double cpu;         /* the system's number for it; NaN on an OpenCL device */
};

/* So many of a device's wrong trainings are listed. All are counted. */
enum { MOST_LISTED_WRONG = 100 };

struct burn_in {
    struct case_spec spec;
    struct status status;
    const char *expected_hash;
    double asked_s, trained_s;
    double trainings, wrong_trainings;
    double memory_bytes, budget_bytes; /* what the copies of the table hold, and may hold */
    const char *memory_refusal;        /* why no more copies could be made */
    double max_clock_mhz;
    LIST(struct wrong_training) wrong;
    LIST(struct burn_moment) moments;
};
