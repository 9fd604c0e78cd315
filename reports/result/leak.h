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

#define OPENCL_RESOURCE "opencl."

struct resource {
    const char *name, *unit;
    const char *unknown; /* why it was not measured */
    struct growth growth;
    double blocks_per_cycle; /* of the heap: how many more blocks stay allocated */
    double made_per_cycle;   /* of OpenCL objects, whether they are released or not */
    double room;             /* left at the start, below `limit` */
    const char *limit;
    double first_cycle, cycles_per_sample; /* where the samples lie */
    number_list samples;
};

enum loop_kind {
    LOOP_ENGINE,  /* a way of using the engine */
    LOOP_STAGE,   /* a part of a training, to narrow a leak down */
    LOOP_DRIVER,  /* one bare OpenCL call, with no engine */
    LOOP_ON_CPU,  /* the engine without its device */
    LOOP_MEMCHECK /* the loop that the verdict rests on, again under Valgrind */
};

/* One thing done again and again, in a process of its own. */
struct loop {
    const char *name;
    enum loop_kind kind;
    struct status status;
    enum growth_verdict verdict;
    const char *resource; /* the one that the verdict rests on */
    size_t cycles;
    double startup_s, cycle_s;
    const char *private_allocator; /* why the heap's counters do not see all */
    LIST(struct resource) resources;
};

/* A call stack whose blocks keep piling up. */
struct stack {
    double bytes_per_cycle, blocks_per_cycle;
    const char *frames; /* a line each, innermost first */
};

/* All but `loops` and `stacks` sums up the loop and the resource that the verdict rests on. */
struct leak {
    const char *id;
    struct case_spec spec;
    struct status status;
    enum growth_verdict verdict;
    const char *loop, *resource;
    size_t cycles;
    double bytes_per_cycle, bytes_per_cycle_low, bytes_per_cycle_high, detection_floor_bytes;
    double cycles_to_limit;
    const char *limit;
    const char *culprit; /* "library", "driver", "allocator" or "unknown" */
    const char *evidence;
    LIST(struct loop) loops;
    LIST(struct stack) stacks;
};

/* NULL if it is not there or has no figures. Both take NULL. */
const struct loop *leak_loop(const struct leak *leak, const char *name);
struct resource *loop_resource(const struct loop *loop, const char *name);

bool resource_is_bytes(const struct resource *resource);

/* An amount of the resource, such as "1.5 KiB" or "2". */
const char *resource_show(const struct resource *resource, double amount);
