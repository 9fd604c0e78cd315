/* How much of a device's memory a check may take without harming anybody. */
#pragma once

#include "kernels/checks/context.h"

struct budget {
    double to_create; /* a buffer that is never touched */
    double to_touch;  /* in all */
    bool surely_free; /* so that a failure within it is the driver's */
    const char *reason;
};

struct budget budget_for(const struct check_context *checker);

/* `free_bytes` is NaN where it cannot be read. */
struct budget budget_of_gpu(double total_bytes, double free_bytes);
