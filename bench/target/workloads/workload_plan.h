/* A workload's plan is what the supervisor needs to run it: its presets, its job, and what a case
 * costs. reports/result/workload.h has what results need. A watched command has no plan. */
#pragma once

#include "bench/engines/engine.h"
#include "bench/protocol/job.h"

enum { MAX_SWEPT_PARAMETERS = 5 };

/* A value for each swept parameter, in the order of the workload's table. 0 is its default. */
struct shape {
    double values[MAX_SWEPT_PARAMETERS];
};

/* Where a preset's row runs, and how. */
enum {
    ON_GPU = 1,
    ON_CPU = 2,
    ON_CPU_DRIVER = 4, /* such as PoCL, which takes about twenty times as long */
    ON_CPU_BESIDE_GPU = 8,
    ON_MANY_CPUS = 16, /* beside a GPU, too */
    SWEEP_THREADS = 32,
    REFERENCE_ONLY = 64,
    ON_CPU_AND_GPU = ON_GPU | ON_CPU,
    EVERYWHERE = ON_CPU_AND_GPU | ON_CPU_DRIVER,
};

/* A preset ends with a row that runs nowhere. Baselines are compared case by case, so rows may be
 * added but not changed. */
struct preset_row {
    struct shape shape;
    unsigned where;
    const char *model_hash; /* what the reference must give, with the other parameters as usual */
};

/* The short one is for `ab`, which runs each case very often. */
enum preset_kind { PRESET_FULL, PRESET_QUICK, PRESET_SHORT, PRESET_KINDS };

struct workload_plan {
    const struct preset_row *presets[PRESET_KINDS]; /* without a short one, `ab` takes the others */
    struct shape quick_defaults; /* for what size flags leave open under --quick */
    enum job_kind sample_job;

    /* With all that the worker holds for the task, but not the program itself. */
    struct memory_need (*estimate_memory)(const struct case_spec *spec);

    /* A rough measure of a sample's work, to guess its time by. */
    double (*cells_touched)(const struct case_spec *spec);

    /* The section of `verify` that its times are set against. Without one it is profiled. */
    const char *yardstick_section;
};

extern const struct workload_plan trees_plan, bfgs_plan, call_plan;

const struct workload_plan *workload_plan_of(enum workload_kind kind);

/* Gives the spec this workload and shape, with the other parameters at their defaults. */
void shape_apply(struct shape shape, enum workload_kind kind, struct case_spec *spec);

/* The hash that a preset has for this very task, or NULL. */
const char *preset_model_hash(const struct case_spec *spec);
