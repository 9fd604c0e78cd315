/* Checks integer kernels that have one right answer, against the C twins of answers.cl. */
#include "base/os/embed.h"
#include "base/text.h"
#include "kernels/checks/context.h"
#include "probes/opencl/trace.h"

#include <math.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

EMBED_TEXT(answers_source, "kernels/checks/answers.cl");

enum { MAX_GROUP = 256, MIN_OUTPUTS = 8 };

struct work {
    const cl_uint *in;
    cl_uint *out;
    size_t items, group;
    cl_uint trips;
};

static void local_atomics(struct work work)
{
    for (size_t item = 0; item < work.items; item++)
        for (cl_uint trip = 0; trip < work.trips; trip++)
            work.out[item / work.group * 4 + (item % work.group + trip) % 4] +=
                work.in[item] + trip;
}

static void global_atomics(struct work work)
{
    for (size_t item = 0; item < work.items; item++) {
        for (cl_uint trip = 0; trip < work.trips; trip++)
            work.out[(item + trip) % 4] += work.in[item] + trip;
        work.out[4] = MAX_OF(work.out[4], work.in[item]);
        work.out[5]++;
    }
}

static void barriers(struct work work)
{
    memcpy(work.out, work.in, work.items * sizeof *work.in);
    for (cl_uint *values = work.out; values < work.out + work.items; values += work.group)
        for (size_t trip = 0; trip < work.trips; trip++) {
            cl_uint passed[MAX_GROUP];
            memcpy(passed, values, work.group * sizeof *values);
            for (size_t item = 0; item < work.group; item++)
                values[item] = 3 * values[item] + passed[(item + 37 * trip + 1) % work.group];
        }
}

static void long_loops(struct work work)
{
    for (size_t item = 0; item < work.items; item++) {
        cl_uint value = work.in[item];
        for (cl_uint trip = 0; trip < work.trips; trip++)
            value = (value ^ value >> 7) * 2654435761U + 1;
        work.out[2 * item] = work.trips;
        work.out[2 * item + 1] = value;
    }
}

static void integers_64(struct work work)
{
    for (size_t item = 0; item < work.items; item++) {
        uint64_t value = work.in[item];
        for (cl_uint trip = 0; trip < work.trips; trip++) {
            value = value * 6364136223846793005U + 1442695040888963407U;
            value ^= value / ((value >> 29) + 1) + (uint64_t)((int64_t)value >> trip % 64);
        }
        work.out[2 * item] = (cl_uint)value;
        work.out[2 * item + 1] = (cl_uint)(value >> 32);
    }
}

static const struct integer_test {
    const char *kernel;
    void (*twin)(struct work work);
    size_t groups;
    cl_uint trips;
} tests[] = {
    {.kernel = "local_atomics", .twin = local_atomics, .groups = 256, .trips = 32},
    {.kernel = "global_atomics", .twin = global_atomics, .groups = 256, .trips = 8},
    {.kernel = "barriers", .twin = barriers, .groups = 256, .trips = 32},
    {.kernel = "long_loops", .twin = long_loops, .groups = 1, .trips = 100000},
    {.kernel = "integers_64", .twin = integers_64, .groups = 16, .trips = 64},
};

static const char *first_difference(const cl_uint *found, const cl_uint *expected, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (found[i] != expected[i])
            return text_format("element %zu is %u, not %u", i, found[i], expected[i]);
    return NULL;
}

static const char *attempt(const struct check_context *checker, cl_program program,
                           const void *test_case, double *figure, struct error *error)
{
    *figure = NAN;
    const struct integer_test *test = test_case;
    size_t items = test->groups * check_group_size(checker);
    size_t words = 4 * items + MIN_OUTPUTS;
    size_t bytes = words * sizeof(cl_uint);
    cl_uint *in = allocate(3, bytes, error);
    if (!in)
        return NULL;
    cl_uint *expected = in + words;
    cl_uint *found = expected + words;
    for (size_t i = 0; i < items; i++)
        in[i] = check_pattern(i);
    cl_mem input = opencl_buffer(checker->session, bytes, error);
    cl_mem output = opencl_buffer(checker->session, bytes, error);
    bool ran = input && output && opencl_write(checker->session, input, 0, bytes, in, error) &&
               opencl_write(checker->session, output, 0, bytes, found, error) &&
               check_run_kernel(checker, program, test->kernel, test->groups,
                                OPENCL_ARGUMENTS(OPENCL_BUFFER(output), OPENCL_BUFFER(input),
                                                 OPENCL_VALUE(test->trips)),
                                error) &&
               opencl_read(checker->session, output, 0, bytes, found, error);
    test->twin((struct work){.in = in,
                             .out = expected,
                             .items = items,
                             .group = check_group_size(checker),
                             .trips = test->trips});
    const char *mismatch = ran ? first_difference(found, expected, words) : NULL;
    if (mismatch)
        trace_expect_bytes(expected, bytes);
    opencl_release_buffer(input);
    opencl_release_buffer(output);
    free(in);
    return mismatch;
}

bool check_answers(const struct check_context *checker, struct error *error)
{
    struct check_program programs = {.source = answers_source};
    bool ok = true;
    for (size_t i = 0; ok && i < COUNT_OF(tests); i++)
        ok = check_known_answer(checker, &programs, text_format("answers.%s", tests[i].kernel),
                                NULL, attempt, &tests[i], error);
    check_program_free(&programs);
    return ok;
}
