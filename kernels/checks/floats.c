/* fp32 and fp64 against the error bounds of the OpenCL C specification, with long double as the
 * truth. Inputs and results are far from denormal, as those are optional. */
#include "base/os/embed.h"
#include "base/text.h"
#include "kernels/checks/context.h"
#include "probes/opencl/trace.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>

EMBED_TEXT(floats_source, "kernels/checks/floats.cl");

enum { SAMPLES = 8192, INPUTS = 3 * SAMPLES };

/* Covers the rounding of the truth itself, which has 11 bits more than a double. */
static const double SLACK_ULP = 0.002;

/* Bounds in ulp: for fp32, for fp32 in the embedded profile (which may round towards zero), and for
 * fp64. */
static const struct operation {
    const char *name;
    double bounds[3];
} operations[] = {
    {"add", {0.5, 1, 0.5}},    {"multiply", {0.5, 1, 0.5}}, {"fma", {0.5, 1, 0.5}},
    {"divide", {2.5, 3, 0.5}}, {"sqrt", {3, 4, 0.5}},       {"exp", {3, 4, 3}},
    {"log", {3, 4, 3}},        {"sin", {4, 4, 4}},
};

struct question {
    cl_uint operation;
    bool doubles;
    double bound;
};

struct numbers {
    double in[INPUTS], out[SAMPLES];
    float narrow_in[INPUTS], narrow_out[SAMPLES];
};

static long double truth(cl_uint operation, const double *in)
{
    long double a = in[0];
    long double b = in[1];
    const long double results[] = {a + b,           a * b,   fmal(a, b, in[2]), a / b,
                                   sqrtl(fabsl(a)), expl(a), logl(fabsl(a)),    sinl(a)};
    return results[operation];
}

/* Of either sign, and from 1/64 to 32 in size. */
static void make_inputs(struct numbers *numbers, bool doubles)
{
    for (size_t i = 0; i < INPUTS; i++) {
        cl_uint choice = check_pattern(3 * i);
        double size =
            ldexp(1 + check_pattern(3 * i + 1) * 0x1p-32 + check_pattern(3 * i + 2) * 0x1p-64,
                  (int)(choice / 2 % 11) - 6);
        numbers->narrow_in[i] = (float)(choice % 2 ? -size : size);
        numbers->in[i] =
            doubles ? copysign(size, (double)numbers->narrow_in[i]) : (double)numbers->narrow_in[i];
    }
}

static bool compute(const struct check_context *checker, cl_program program,
                    struct question question, struct numbers *numbers, struct error *error)
{
    size_t size = question.doubles ? sizeof(double) : sizeof(float);
    cl_mem input = opencl_buffer(checker->session, INPUTS * size, error);
    cl_mem output = opencl_buffer(checker->session, SAMPLES * size, error);
    bool ok = input && output &&
              opencl_write(checker->session, input, 0, INPUTS * size,
                           question.doubles ? (void *)numbers->in : numbers->narrow_in, error) &&
              check_run_kernel(checker, program,
                               question.doubles ? "operate_on_double" : "operate_on_float",
                               SAMPLES / check_group_size(checker),
                               OPENCL_ARGUMENTS(OPENCL_BUFFER(output), OPENCL_BUFFER(input),
                                                OPENCL_VALUE(question.operation)),
                               error) &&
              opencl_read(checker->session, output, 0, SAMPLES * size,
                          question.doubles ? (void *)numbers->out : numbers->narrow_out, error);
    for (size_t i = 0; !question.doubles && i < SAMPLES; i++)
        numbers->out[i] = (double)numbers->narrow_out[i];
    opencl_release_buffer(input);
    opencl_release_buffer(output);
    return ok;
}

static const char *judge(struct question question, const struct numbers *numbers, double *worst)
{
    int digits = question.doubles ? DBL_MANT_DIG : FLT_MANT_DIG;
    *worst = 0;
    for (size_t i = 0; i < SAMPLES; i++) {
        const double *in = numbers->in + 3 * i;
        long double exact = truth(question.operation, in);
        int ulp_exponent = (exact == 0 ? DBL_MIN_EXP : ilogbl(exact)) - digits + 1;
        double ulps = (double)ldexpl(fabsl(numbers->out[i] - exact), -ulp_exponent);
        if (!(ulps <= question.bound + SLACK_ULP)) {
            /* The truth is rounded to a double there, which costs a double's test half an ulp. */
            trace_expect_real(
                i, question.doubles ? sizeof(double) : sizeof(float), (double)exact,
                ldexp(question.bound + (question.doubles ? 0.5 : SLACK_ULP), ulp_exponent));
            return text_format(
                "element %zu, from %a, %a and %a, is %a: %.3g ulp off, where %g are allowed", i,
                in[0], in[1], in[2], numbers->out[i], ulps, question.bound);
        }
        *worst = fmax(*worst, ulps);
    }
    return NULL;
}

static const char *attempt(const struct check_context *checker, cl_program program,
                           const void *asked, double *figure, struct error *error)
{
    const struct question *question = asked;
    struct numbers *numbers = allocate(1, sizeof *numbers, error);
    if (!numbers)
        return NULL;
    make_inputs(numbers, question->doubles);
    const char *mistake = compute(checker, program, *question, numbers, error)
                              ? judge(*question, numbers, figure)
                              : NULL;
    free(numbers);
    return mistake;
}

bool check_floats(const struct check_context *checker, struct error *error)
{
    struct check_program source_program = {.source = floats_source};
    bool embedded = text_equal(fact_text(&checker->device->facts, "profile"), "EMBEDDED_PROFILE");
    bool ok = true;
    for (int doubles = 0; doubles <= check_has_fp64(checker); doubles++)
        for (cl_uint i = 0; ok && i < COUNT_OF(operations); i++) {
            struct question question = {i, doubles, operations[i].bounds[doubles ? 2 : embedded]};
            ok = check_known_answer(
                checker, &source_program,
                text_format("%s.%s", doubles ? "fp64" : "fp32", operations[i].name), "ulp", attempt,
                &question, error);
        }
    if (!check_has_fp64(checker))
        check_record_outcome(checker, "fp64", OUTCOME_SKIPPED, "the device has no fp64", error);
    check_program_free(&source_program);
    return ok;
}
