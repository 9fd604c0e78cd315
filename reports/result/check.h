/* A check is one thing that `verify` tested or measured on one device. */
#pragma once

#include "reports/result/case.h"

struct check {
    const char *id; /* such as "answers.barriers" or "peak.fp32" */
    const char *device;
    const char *section; /* of `verify`, which can be run alone */
    struct status status;
    double value;
    const char *unit;
    const char *detail;
};

typedef LIST(struct check) check_list;
