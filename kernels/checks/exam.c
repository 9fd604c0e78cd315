#include "kernels/checks/exam.h"

#include "base/text.h"
#include "probes/opencl/properties.h"

#include <math.h>

static void add(const struct exam *exam, struct check check, struct error *error)
{
    struct check *added = LIST_ADD(&exam->result->checks, error);
    check.device = exam->device ? exam->device->id : CPU_DEVICE;
    if (added)
        *added = check;
}

void exam_record(const struct exam *exam, const char *id, double value, const char *unit,
                 const char *detail, struct error *error)
{
    add(exam, (struct check){.id = id, .value = value, .unit = unit, .detail = detail}, error);
}

void exam_record_outcome(const struct exam *exam, const char *id, enum outcome outcome,
                         const char *reason, struct error *error)
{
    add(exam,
        (struct check){.id = id, .status = {.outcome = outcome, .reason = reason}, .value = NAN},
        error);
}

bool exam_wants(const struct exam *exam, const char *id)
{
    return !exam->only || text_equal(exam->only, id);
}

size_t exam_group_size(const struct exam *exam)
{
    return opencl_group_within(exam->session, 256);
}

bool exam_has_fp64(const struct exam *exam)
{
    return opencl_has_extension(&exam->device->facts, "cl_khr_fp64");
}

cl_program exam_build(const struct exam *exam, const char *source, const char *options,
                      struct error *error)
{
    const char *const sources[] = {
        "#ifdef HAS_FP64\n#pragma OPENCL EXTENSION cl_khr_fp64 : enable\n#endif\n"
        "#define KERNEL __kernel __attribute__((reqd_work_group_size(GROUP, 1, 1))) void\n",
        source, NULL};
    exam->announce("build");
    return opencl_build(exam->session, sources,
                        text_format("-cl-std=CL1.2 -DGROUP=%zu %s %s", exam_group_size(exam),
                                    exam_has_fp64(exam) ? "-DHAS_FP64" : "", options),
                        error);
}

bool exam_run(const struct exam *exam, cl_program program, const char *name, size_t groups,
              const struct opencl_argument *arguments, size_t count, struct error *error)
{
    exam->announce(name);
    cl_kernel kernel = opencl_kernel(program, name, arguments, count, error);
    bool ok =
        kernel &&
        opencl_launch(exam->session,
                      (struct opencl_launch){kernel, groups, exam_group_size(exam), NULL}, error) &&
        opencl_finish(exam->session, error);
    opencl_release_kernel(kernel);
    return ok;
}

const char *exam_retry_verdict(bool ran, bool was_right)
{
    if (!ran)
        return "it does not run with optimisation off";
    return was_right ? "it is right with optimisation off"
                     : "it is also wrong with optimisation off";
}

static const char *retry_unoptimised(const struct exam *exam, struct exam_paper *paper,
                                     exam_attempt *attempt, const void *question)
{
    struct error failure = {0};
    double figure = NAN;
    if (!paper->unoptimised)
        paper->unoptimised = exam_build(exam, paper->source, "-cl-opt-disable", &failure);
    const char *mistake =
        paper->unoptimised ? attempt(exam, paper->unoptimised, question, &figure, &failure) : NULL;
    return exam_retry_verdict(failure.kind == ERROR_NONE, !mistake);
}

bool exam_ask(const struct exam *exam, struct exam_paper *paper, const char *id, const char *unit,
              exam_attempt *attempt, const void *question, struct error *error)
{
    if (!exam_wants(exam, id))
        return true;
    if (!paper->program)
        paper->program = exam_build(exam, paper->source, "", error);
    if (!paper->program)
        return false;
    struct error failure = {0};
    double figure = NAN;
    const char *mistake = attempt(exam, paper->program, question, &figure, &failure);
    if (failure.kind != ERROR_NONE)
        exam_record_outcome(exam, id, OUTCOME_ERROR, text_copy(failure.message), error);
    else if (mistake)
        exam_record_outcome(
            exam, id, OUTCOME_WRONG,
            text_format("%s; %s", mistake, retry_unoptimised(exam, paper, attempt, question)),
            error);
    else
        exam_record(exam, id, figure, unit, NULL, error);
    return error->kind == ERROR_NONE;
}

void exam_paper_free(struct exam_paper *paper)
{
    opencl_release_program(paper->program);
    opencl_release_program(paper->unoptimised);
}

cl_uint exam_pattern(size_t number)
{
    cl_uint x = (cl_uint)(number + 1) * 0x9E3779B1U;
    x = (x ^ x >> 15) * 0x85EBCA77U;
    return x ^ x >> 13;
}
