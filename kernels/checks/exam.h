/* What every check and peak works with. */
#pragma once

#include "probes/opencl/session.h"
#include "reports/result/result.h"

struct exam {
    struct opencl_session *session; /* NULL for the host */
    const struct device *device;    /* what the driver says of it */
    unsigned threads;
    bool quick;
    void (*announce)(const char *phase); /* also shows progress */
    struct result *result;
    const char *only; /* if set, other known answers may be left out */
};

/* A check that does not hold is a result. This fails only if the examination cannot go on. */
typedef bool examiner(const struct exam *exam, struct error *error);

examiner examine_allocation, examine_answers, examine_floats, examine_transfers, examine_timer;

/* Adds a figure, or with NaN a plain pass. */
void exam_record(const struct exam *exam, const char *id, double value, const char *unit,
                 const char *detail, struct error *error);
void exam_record_outcome(const struct exam *exam, const char *id, enum outcome outcome,
                         const char *reason, struct error *error);

bool exam_wants(const struct exam *exam, const char *id);

/* The largest power of two up to 256 that the device takes as a work-group. */
size_t exam_group_size(const struct exam *exam);

/* Builds with GROUP defined as that, and HAS_FP64 if the device has it. */
cl_program exam_build(const struct exam *exam, const char *source, const char *options,
                      struct error *error);
bool exam_has_fp64(const struct exam *exam);

/* Makes a kernel, launches it once, and waits. */
bool exam_run(const struct exam *exam, cl_program program, const char *name, size_t groups,
              const struct opencl_argument *arguments, size_t count, struct error *error);

/* One try at a known answer: what was wrong with it, or NULL. It may set `figure`. */
typedef const char *exam_attempt(const struct exam *exam, cl_program program, const void *question,
                                 double *figure, struct error *error);

struct exam_paper {
    const char *source;
    cl_program program, unoptimised; /* built when first needed */
};

/* Records the answer. A wrong one is tried again with optimisation off, to tell the optimiser from
 * the rest. */
bool exam_ask(const struct exam *exam, struct exam_paper *paper, const char *id, const char *unit,
              exam_attempt *attempt, const void *question, struct error *error);
const char *exam_retry_verdict(bool ran, bool was_right);
void exam_paper_free(struct exam_paper *paper);

/* A well-mixed word for each number. */
cl_uint exam_pattern(size_t number);
