/* What every check and peak works with. */
#pragma once

#include "probes/opencl/session.h"
#include "reports/result/result.h"

struct check_context {
    struct opencl_session *session; /* NULL for the host */
    const struct device *device;    /* what the driver says of it */
    unsigned threads;
    bool quick;
    void (*announce)(const char *phase); /* also shows progress */
    check_list *checks;                  /* takes what is found */
    const char *only;                    /* if set, other known answers may be left out */
};

/* A check that does not hold is a result. This fails only if the examination cannot go on. */
typedef bool check_function(const struct check_context *checker, struct error *error);

check_function check_allocation, check_answers, check_floats, check_transfers, check_timer;

/* Adds a figure, or with NaN a plain pass. */
void check_record(const struct check_context *checker, const char *id, double value,
                  const char *unit, const char *detail, struct error *error);
void check_record_outcome(const struct check_context *checker, const char *id, enum outcome outcome,
                          const char *reason, struct error *error);

bool check_is_wanted(const struct check_context *checker, const char *id);

/* The largest power of two up to 256 that the device takes as a work-group. */
size_t check_group_size(const struct check_context *checker);

/* Builds with GROUP defined as that, and HAS_FP64 if the device has it. */
cl_program check_build(const struct check_context *checker, const char *source, const char *options,
                       struct error *error);
bool check_has_fp64(const struct check_context *checker);

/* Makes a kernel, launches it once, and waits. */
bool check_run_kernel(const struct check_context *checker, cl_program program, const char *name,
                      size_t groups, const struct opencl_argument *arguments, size_t count,
                      struct error *error);

/* One try at a known answer: what was wrong with it, or NULL. It may set `figure`. */
typedef const char *check_attempt(const struct check_context *checker, cl_program program,
                                  const void *question, double *figure, struct error *error);

struct check_program {
    const char *source;
    cl_program program, unoptimised; /* built when first needed */
};

/* Records the answer. A wrong one is tried again with optimisation off, to tell the optimiser from
 * the rest. */
bool check_known_answer(const struct check_context *checker, struct check_program *source_program,
                        const char *id, const char *unit, check_attempt *attempt,
                        const void *question, struct error *error);
const char *check_retry_verdict(bool ran, bool was_right);
void check_program_free(struct check_program *source_program);

/* A well-mixed word for each number. */
cl_uint check_pattern(size_t number);
