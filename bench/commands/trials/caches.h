/* A kernel cache is a folder in which a driver or a library keeps compiled kernels from one process
 * to the next. It belongs to the user, so treeprobe only works out where it lies. */
#pragma once

#include "base/os/environment.h"
#include "reports/result/spec.h"

struct kernel_cache {
    const char *path;     /* in the innermost text scope; the folder may not exist */
    const char *variable; /* that moves it */
    bool is_under_home;   /* so HOME moves it too */
};

typedef LIST(struct kernel_cache) kernel_cache_list;

/* The caches that a backend uses; or those of every driver, for a NULL backend. For `free`. */
kernel_cache_list kernel_caches_of(const struct case_spec *backend,
                                   const struct environment *environment, struct error *error);
