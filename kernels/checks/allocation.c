/* What a buffer can really hold. Creating one proves nothing, as drivers allocate lazily. */
#include "base/os/embed.h"
#include "base/text.h"
#include "base/units.h"
#include "kernels/checks/budget.h"

#include <math.h>
#include <string.h>

EMBED_TEXT(allocation_source, "kernels/checks/allocation.cl");

enum {
    ELEMENT = 16,
    ELEMENTS_PER_ITEM = 4,
    STRETCH_ELEMENTS = 1 << 24,
    MOST_BUFFERS = 64,
    PRECISION = 256
};

struct prover {
    const struct check_context *checker;
    cl_program program;
    cl_mem first_bad;
    struct budget budget;
    cl_uint salt;
};

static bool pass_over(const struct prover *prover, const char *kernel, cl_mem buffer, size_t bytes,
                      cl_uint salt, struct error *why)
{
    const struct check_context *checker = prover->checker;
    bool checks = text_equal(kernel, "check_pattern");
    for (cl_ulong first = 0; first < bytes / ELEMENT; first += STRETCH_ELEMENTS) {
        size_t count = MIN_OF(bytes / ELEMENT - first, STRETCH_ELEMENTS);
        cl_uint report[2] = {CL_UINT_MAX, 0};
        if (!opencl_write(checker->session, prover->first_bad, 0, sizeof report, report, why) ||
            !check_run_kernel(checker, prover->program, kernel,
                              CEIL_DIV(count, ELEMENTS_PER_ITEM * check_group_size(checker)),
                              OPENCL_ARGUMENTS(OPENCL_BUFFER(buffer), OPENCL_VALUE(first),
                                               OPENCL_UINT(count), OPENCL_VALUE(salt),
                                               OPENCL_BUFFER(prover->first_bad)),
                              why) ||
            !opencl_read(checker->session, prover->first_bad, 0, sizeof report, report, why))
            return false;
        if (checks && (report[0] != CL_UINT_MAX || report[1] != salt))
            return FAIL(why, ERROR_WRONG,
                        "in a buffer of %s, what a kernel wrote at byte %llu does not read back",
                        show_bytes((double)bytes),
                        (unsigned long long)(first + (report[0] == CL_UINT_MAX ? 0 : report[0])) *
                            ELEMENT);
    }
    return true;
}

static bool can_create(struct prover *prover, size_t bytes, struct error *why)
{
    cl_mem buffer = opencl_buffer(prover->checker->session, bytes, why);
    opencl_release_buffer(buffer);
    return buffer != NULL;
}

static bool can_use(struct prover *prover, size_t bytes, struct error *why)
{
    cl_mem buffer = opencl_buffer(prover->checker->session, bytes, why);
    cl_uint salt = ++prover->salt;
    bool ok = buffer && pass_over(prover, "write_pattern", buffer, bytes, salt, why) &&
              pass_over(prover, "check_pattern", buffer, bytes, salt, why);
    opencl_release_buffer(buffer);
    return ok;
}

/* `most`, or else the largest size under it that works, to within a 256th of it. */
static size_t largest(struct prover *prover, bool (*works)(struct prover *, size_t, struct error *),
                      size_t most, struct error *why)
{
    if (most < ELEMENT || works(prover, most, why))
        return most;
    size_t good = 0;
    for (size_t step = most / 2; step >= MAX_OF(most / PRECISION, ELEMENT); step /= 2)
        good += works(prover, good + step, &(struct error){0}) ? step : 0;
    return good;
}

static void record_size(const struct prover *prover, const char *id, size_t bytes, size_t tried,
                        const struct error *why, struct error *error)
{
    const struct check_context *checker = prover->checker;
    double claim = (double)checker->session->limits.allocation_bytes;
    const char *capped = (double)tried < claim ? text_format("the check was capped at this: %s",
                                                             prover->budget.reason)
                                               : NULL;
    check_record(checker, id, (double)bytes, "bytes", why->kind == ERROR_NONE ? capped : NULL,
                 error);
    if (why->kind == ERROR_NONE || error->kind != ERROR_NONE)
        return;
    bool is_fault = why->kind == ERROR_WRONG || prover->budget.surely_free ||
                    strstr(why->message, "CL_INVALID_BUFFER_SIZE");
    checker->checks->items[checker->checks->count - 1].status = (struct status){
        .outcome = is_fault ? OUTCOME_WRONG : OUTCOME_SKIPPED,
        .reason = text_format("the driver claims %s, but only about %s works: %s%s",
                              show_bytes(claim), show_bytes((double)bytes), why->message,
                              is_fault ? "" : text_format("; but %s", prover->budget.reason)),
    };
}

static void try_beyond_claim(struct prover *prover, size_t claim, struct error *error)
{
    const char *id = "allocation.beyond_claim";
    size_t bytes = claim + claim / 4;
    struct error why = {0};
    if ((double)bytes > prover->budget.to_touch)
        check_record_outcome(prover->checker, id, OUTCOME_SKIPPED,
                             "that is more than this check may take", error);
    else if (can_use(prover, bytes, &why))
        check_record(prover->checker, id, (double)bytes, "bytes",
                     "a quarter more than the claim works too", error);
    else
        check_record(prover->checker, id, NAN, NULL,
                     text_format("a quarter more than the claim does not work: %s", why.message),
                     error);
}

/* All are written before any is read, so that buffers that share memory show. */
static void count_buffers(struct prover *prover, size_t bytes, struct error *error)
{
    cl_mem buffers[MOST_BUFFERS + 1] = {0};
    size_t allowed = (size_t)fmin(prover->budget.to_touch / (double)bytes, MOST_BUFFERS);
    size_t written = 0;
    struct error why = {0};
    while (written < allowed &&
           (buffers[written] = opencl_buffer(prover->checker->session, bytes, &why)) &&
           pass_over(prover, "write_pattern", buffers[written], bytes,
                     prover->salt + 1 + (cl_uint)written, &why))
        written++;
    struct error lost = {0};
    for (size_t i = 0; i < written && lost.kind == ERROR_NONE; i++)
        pass_over(prover, "check_pattern", buffers[i], bytes, prover->salt + 1 + (cl_uint)i, &lost);
    for (size_t i = 0; i <= written; i++)
        opencl_release_buffer(buffers[i]);
    const char *limit = written < allowed
                            ? text_format("then %s", why.message)
                            : text_format("no more were tried, as %s", prover->budget.reason);
    if (lost.kind == ERROR_WRONG)
        check_record_outcome(prover->checker, "allocation.buffers", OUTCOME_WRONG,
                             text_format("with %zu buffers at once, %s", written, lost.message),
                             error);
    else
        check_record(prover->checker, "allocation.buffers", (double)written, NULL,
                     text_format("of %s at once; %s", show_bytes((double)bytes), limit), error);
}

static void prove(struct prover *prover, struct error *error)
{
    size_t claim = prover->checker->session->limits.allocation_bytes;
    check_record(prover->checker, "allocation.claimed", (double)claim, "bytes", NULL, error);
    struct error why = {0};
    size_t tried = (size_t)fmin((double)claim, prover->budget.to_create);
    size_t creatable = largest(prover, can_create, tried, &why);
    record_size(prover, "allocation.creatable", creatable, tried, &why, error);

    why = (struct error){0};
    tried = (size_t)fmin((double)claim, prover->budget.to_touch);
    size_t verified = largest(prover, can_use, MIN_OF(tried, creatable), &why);
    record_size(prover, "allocation.verified", verified, tried, &why, error);
    if (verified == claim)
        try_beyond_claim(prover, claim, error);
    if (verified >= ELEMENT && 2 * (double)verified <= prover->budget.to_touch)
        count_buffers(prover, verified, error);
    else
        check_record_outcome(prover->checker, "allocation.buffers", OUTCOME_SKIPPED,
                             "a second such buffer is more than this check may take", error);
}

bool check_allocation(const struct check_context *checker, struct error *error)
{
    struct prover prover = {.checker = checker,
                            .program = check_build(checker, allocation_source, "", error)};
    prover.budget = budget_for(checker);
    prover.first_bad =
        prover.program ? opencl_buffer(checker->session, 2 * sizeof(cl_uint), error) : NULL;
    if (prover.first_bad)
        prove(&prover, error);
    opencl_release_buffer(prover.first_bad);
    opencl_release_program(prover.program);
    return error->kind == ERROR_NONE;
}
