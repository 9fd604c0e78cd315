#include "kernels/checks/context.h"

#include "base/text.h"
#include "probes/opencl/properties.h"

#include <math.h>

static void add_check(const struct check_context *checker, struct check check, struct error *error)
{
    struct check *added = LIST_ADD(checker->checks, error);
    check.device = checker->device ? checker->device->id : CPU_DEVICE;
    if (added)
        *added = check;
}

void check_record(const struct check_context *checker, const char *id, double value,
                  const char *unit, const char *detail, struct error *error)
{
    add_check(checker, (struct check){.id = id, .value = value, .unit = unit, .detail = detail},
              error);
}

void check_record_outcome(const struct check_context *checker, const char *id, enum outcome outcome,
                          const char *reason, struct error *error)
{
    add_check(
        checker,
        (struct check){.id = id, .status = {.outcome = outcome, .reason = reason}, .value = NAN},
        error);
}

bool check_is_wanted(const struct check_context *checker, const char *id)
{
    return !checker->only || text_equal(checker->only, id);
}

size_t check_group_size(const struct check_context *checker)
{
    return opencl_group_within(checker->session, 256);
}

bool check_has_fp64(const struct check_context *checker)
{
    return opencl_has_extension(&checker->device->facts, "cl_khr_fp64");
}

cl_program check_build(const struct check_context *checker, const char *source, const char *options,
                       struct error *error)
{
    const char *const sources[] = {
        "#ifdef HAS_FP64\n#pragma OPENCL EXTENSION cl_khr_fp64 : enable\n#endif\n"
        "#define KERNEL __kernel __attribute__((reqd_work_group_size(GROUP, 1, 1))) void\n",
        source, NULL};
    checker->announce("build");
    return opencl_build(checker->session, sources,
                        text_format("-cl-std=CL1.2 -DGROUP=%zu %s %s", check_group_size(checker),
                                    check_has_fp64(checker) ? "-DHAS_FP64" : "", options),
                        error);
}

bool check_run_kernel(const struct check_context *checker, cl_program program, const char *name,
                      size_t groups, const struct opencl_argument *arguments, size_t count,
                      struct error *error)
{
    checker->announce(name);
    cl_kernel kernel = opencl_kernel(program, name, arguments, count, error);
    struct opencl_launch launch = {
        .kernel = kernel, .groups = groups, .group_size = check_group_size(checker)};
    bool ok = kernel && opencl_launch(checker->session, launch, error) &&
              opencl_finish(checker->session, error);
    opencl_release_kernel(kernel);
    return ok;
}

const char *check_describe_retry(bool ran, bool was_right)
{
    if (!ran)
        return "it does not run with optimisation off";
    return was_right ? "it is right with optimisation off"
                     : "it is also wrong with optimisation off";
}

static const char *retry_unoptimised(const struct check_context *checker,
                                     struct check_program *programs, check_attempt *attempt,
                                     const void *test_case)
{
    struct error failure = {0};
    double figure = NAN;
    if (!programs->unoptimised)
        programs->unoptimised = check_build(checker, programs->source, "-cl-opt-disable", &failure);
    const char *mismatch = NULL;
    if (programs->unoptimised)
        mismatch = attempt(checker, programs->unoptimised, test_case, &figure, &failure);
    return check_describe_retry(failure.kind == ERROR_NONE, !mismatch);
}

bool check_known_answer(const struct check_context *checker, struct check_program *programs,
                        const char *id, const char *unit, check_attempt *attempt,
                        const void *test_case, struct error *error)
{
    if (!check_is_wanted(checker, id))
        return true;
    if (!programs->program)
        programs->program = check_build(checker, programs->source, "", error);
    if (!programs->program)
        return false;
    struct error failure = {0};
    double figure = NAN;
    const char *mismatch = attempt(checker, programs->program, test_case, &figure, &failure);
    if (failure.kind != ERROR_NONE)
        check_record_outcome(checker, id, OUTCOME_ERROR, text_copy(failure.message), error);
    else if (mismatch)
        check_record_outcome(checker, id, OUTCOME_WRONG,
                             text_format("%s; %s", mismatch,
                                         retry_unoptimised(checker, programs, attempt, test_case)),
                             error);
    else
        check_record(checker, id, figure, unit, NULL, error);
    return error->kind == ERROR_NONE;
}

void check_program_free(struct check_program *programs)
{
    opencl_release_program(programs->program);
    opencl_release_program(programs->unoptimised);
}

cl_uint check_pattern(size_t number)
{
    cl_uint x = (cl_uint)(number + 1) * 0x9E3779B1U;
    x = (x ^ x >> 15) * 0x85EBCA77U;
    return x ^ x >> 13;
}
