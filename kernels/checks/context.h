/* A check tests one claim about a device, such as that its atomics lose no updates, and records the
 * outcome under an id. A check context holds the device under test and the list of records. The
 * measurements of kernels/peaks use the same context.
 *
 * A known-answer check runs a kernel whose right output the host can compute for itself. */
#pragma once

#include "probes/opencl/session.h"
#include "reports/result/result.h"

struct check_context {
    struct opencl_session *session; /* NULL for the host */
    const struct device *device;    /* the driver's description */
    unsigned threads;
    bool quick;
    void (*announce)(const char *phase); /* also shows progress */
    check_list *checks;                  /* receives the records */
    const char *only;                    /* if set, checks with other ids may be left out */
};

/* A check that does not hold is a result. This fails only if checking cannot go on. */
typedef bool check_function(const struct check_context *checker, struct error *error);

check_function check_allocation, check_answers, check_floats, check_transfers, check_timer;

/* Records a pass. `value` is NaN if the check has no figure. */
void check_record(const struct check_context *checker, const char *id, double value,
                  const char *unit, const char *detail, struct error *error);
void check_record_outcome(const struct check_context *checker, const char *id, enum outcome outcome,
                          const char *reason, struct error *error);

bool check_is_wanted(const struct check_context *checker, const char *id);

/* Returns the largest power of two up to 256 that the device takes as a work-group. */
size_t check_group_size(const struct check_context *checker);

/* Defines GROUP as `check_group_size`, and HAS_FP64 if the device has fp64. */
cl_program check_build(const struct check_context *checker, const char *source, const char *options,
                       struct error *error);
bool check_has_fp64(const struct check_context *checker);

/* Makes a kernel, launches it once, and waits. */
bool check_run_kernel(const struct check_context *checker, cl_program program, const char *name,
                      size_t groups, const struct opencl_argument *arguments, size_t count,
                      struct error *error);

/* Runs a known-answer check once. Returns a description of the mismatch, or NULL if there is none.
 * It may set `figure`. */
typedef const char *check_attempt(const struct check_context *checker, cl_program program,
                                  const void *test_case, double *figure, struct error *error);

/* One source, built with and without optimisation. */
struct check_program {
    const char *source;
    cl_program program, unoptimised; /* built when first needed */
};

/* Runs `attempt` on `test_case` and records the outcome. After a mismatch it tries again with
 * optimisation off, which shows whether the optimiser is at fault. */
bool check_known_answer(const struct check_context *checker, struct check_program *programs,
                        const char *id, const char *unit, check_attempt *attempt,
                        const void *test_case, struct error *error);
const char *check_describe_retry(bool ran, bool was_right);
void check_program_free(struct check_program *programs);

/* Returns a well-mixed word for each number. */
cl_uint check_pattern(size_t number);
