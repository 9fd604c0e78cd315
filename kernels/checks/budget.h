/* A budget is how much of a device's memory a check may take without harming other programs. A CPU
 * device's budget follows from the host's free memory, and a GPU's from what others hold of it. */
#pragma once

#include "kernels/checks/context.h"

struct memory_budget {
    double to_create; /* bytes of a buffer that is never touched */
    double to_touch;  /* bytes of all touched buffers together */
    bool surely_free; /* if so, a failure within the budget is the driver's fault */
    const char *reason;
};

struct memory_budget memory_budget_for(const struct check_context *checker);

/* `free_bytes` is NaN where it cannot be read. */
struct memory_budget memory_budget_of_gpu(double total_bytes, double free_bytes);
