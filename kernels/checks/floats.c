/* Checks fp32 and fp64 against the error bounds of the OpenCL C specification, with long double as
 * the reference. Inputs and results are far from denormal, because support for denormals is
 * optional. */
#include "base/os/embed.h"
#include "base/text.h"
#include "kernels/checks/context.h"
#include "probes/opencl/trace.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>

EMBED_TEXT(floats_source, "kernels/checks/floats.cl");

enum { SAMPLES = 8192, INPUTS = 3 * SAMPLES };

/* Covers the rounding of the reference itself, which has 11 bits more than a double. */
static const double SLACK_ULP = 0.002;

/* The bounds are in ulp. The embedded profile has its own, because it may round towards zero. */
static const struct operation {
    const char *name;
    double fp32, embedded_fp32, fp64;
} operations[] = {
    {.name = "add", .fp32 = 0.5, .embedded_fp32 = 1, .fp64 = 0.5},
    {.name = "multiply", .fp32 = 0.5, .embedded_fp32 = 1, .fp64 = 0.5},
    {.name = "fma", .fp32 = 0.5, .embedded_fp32 = 1, .fp64 = 0.5},
    {.name = "divide", .fp32 = 2.5, .embedded_fp32 = 3, .fp64 = 0.5},
    {.name = "sqrt", .fp32 = 3, .embedded_fp32 = 4, .fp64 = 0.5},
    {.name = "exp", .fp32 = 3, .embedded_fp32 = 4, .fp64 = 3},
    {.name = "log", .fp32 = 3, .embedded_fp32 = 4, .fp64 = 3},
    {.name = "sin", .fp32 = 4, .embedded_fp32 = 4, .fp64 = 4},
};

struct float_test {
    cl_uint operation;
    bool doubles;
    double bound;
};

struct numbers {
    double in[INPUTS], out[SAMPLES];
    float float_in[INPUTS], float_out[SAMPLES];
};

static long double exact_result(cl_uint operation, const double *in)
{
    long double a = in[0];
    long double b = in[1];
    const long double results[] = {a + b,           a * b,   fmal(a, b, in[2]), a / b,
                                   sqrtl(fabsl(a)), expl(a), logl(fabsl(a)),    sinl(a)};
    return results[operation];
}

/* The inputs have either sign, and are from 1/64 to 32 in size. */
static void make_inputs(struct numbers *numbers, bool doubles)
{
    for (size_t i = 0; i < INPUTS; i++) {
        cl_uint choice = check_pattern(3 * i);
        double size =
            ldexp(1 + check_pattern(3 * i + 1) * 0x1p-32 + check_pattern(3 * i + 2) * 0x1p-64,
                  (int)(choice / 2 % 11) - 6);
        numbers->float_in[i] = (float)(choice % 2 ? -size : size);
        numbers->in[i] =
            doubles ? copysign(size, (double)numbers->float_in[i]) : (double)numbers->float_in[i];
    }
}

static bool compute(const struct check_context *checker, cl_program program, struct float_test test,
                    struct numbers *numbers, struct error *error)
{
    size_t size = test.doubles ? sizeof(double) : sizeof(float);
    cl_mem input = opencl_buffer(checker->session, INPUTS * size, error);
    cl_mem output = opencl_buffer(checker->session, SAMPLES * size, error);
    bool ok =
        input && output &&
        opencl_write(checker->session, input, 0, INPUTS * size,
                     test.doubles ? (void *)numbers->in : numbers->float_in, error) &&
        check_run_kernel(checker, program, test.doubles ? "operate_on_double" : "operate_on_float",
                         SAMPLES / check_group_size(checker),
                         OPENCL_ARGUMENTS(OPENCL_BUFFER(output), OPENCL_BUFFER(input),
                                          OPENCL_VALUE(test.operation)),
                         error) &&
        opencl_read(checker->session, output, 0, SAMPLES * size,
                    test.doubles ? (void *)numbers->out : numbers->float_out, error);
    for (size_t i = 0; !test.doubles && i < SAMPLES; i++)
        numbers->out[i] = (double)numbers->float_out[i];
    opencl_release_buffer(input);
    opencl_release_buffer(output);
    return ok;
}

static const char *compare_results(struct float_test test, const struct numbers *numbers,
                                   double *worst)
{
    int digits = test.doubles ? DBL_MANT_DIG : FLT_MANT_DIG;
    *worst = 0;
    for (size_t i = 0; i < SAMPLES; i++) {
        const double *in = numbers->in + 3 * i;
        long double exact = exact_result(test.operation, in);
        int ulp_exponent = (exact == 0 ? DBL_MIN_EXP : ilogbl(exact)) - digits + 1;
        double ulps = (double)ldexpl(fabsl(numbers->out[i] - exact), -ulp_exponent);
        if (!(ulps <= test.bound + SLACK_ULP)) {
            /* The trace rounds the reference to a double, which costs fp64 half an ulp. */
            trace_expect_real(i, test.doubles ? sizeof(double) : sizeof(float), (double)exact,
                              ldexp(test.bound + (test.doubles ? 0.5 : SLACK_ULP), ulp_exponent));
            return text_format(
                "element %zu, from %a, %a and %a, is %a: %.3g ulp off, where %g are allowed", i,
                in[0], in[1], in[2], numbers->out[i], ulps, test.bound);
        }
        *worst = fmax(*worst, ulps);
    }
    return NULL;
}

static const char *attempt(const struct check_context *checker, cl_program program,
                           const void *test_case, double *figure, struct error *error)
{
    const struct float_test *test = test_case;
    struct numbers *numbers = allocate(1, sizeof *numbers, error);
    if (!numbers)
        return NULL;
    make_inputs(numbers, test->doubles);
    const char *mismatch = NULL;
    if (compute(checker, program, *test, numbers, error))
        mismatch = compare_results(*test, numbers, figure);
    free(numbers);
    return mismatch;
}

static double bound_of(const struct check_context *checker, const struct operation *operation,
                       bool doubles)
{
    if (doubles)
        return operation->fp64;
    bool embedded = text_equal(fact_text(&checker->device->facts, "profile"), "EMBEDDED_PROFILE");
    return embedded ? operation->embedded_fp32 : operation->fp32;
}

static bool check_operations(const struct check_context *checker, struct check_program *programs,
                             bool doubles, struct error *error)
{
    for (cl_uint i = 0; i < COUNT_OF(operations); i++) {
        struct float_test test = {.operation = i,
                                  .doubles = doubles,
                                  .bound = bound_of(checker, &operations[i], doubles)};
        const char *id = text_format("%s.%s", doubles ? "fp64" : "fp32", operations[i].name);
        if (!check_known_answer(checker, programs, id, "ulp", attempt, &test, error))
            return false;
    }
    return true;
}

bool check_floats(const struct check_context *checker, struct error *error)
{
    struct check_program programs = {.source = floats_source};
    bool ok = check_operations(checker, &programs, false, error);
    if (check_has_fp64(checker))
        ok = ok && check_operations(checker, &programs, true, error);
    else
        check_record_outcome(checker, "fp64", OUTCOME_SKIPPED, "the device has no fp64", error);
    check_program_free(&programs);
    return ok;
}
