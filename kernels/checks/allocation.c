/* Checks how much a buffer can really hold. Creating one proves nothing, because drivers allocate
 * lazily, so a kernel writes a pattern and another reads it back. */
#include "base/os/embed.h"
#include "base/text.h"
#include "base/units.h"
#include "kernels/checks/budget.h"

#include <math.h>

EMBED_TEXT(allocation_source, "kernels/checks/allocation.cl");

enum {
    ELEMENT_BYTES = 16,
    ELEMENTS_PER_ITEM = 4,
    LAUNCH_ELEMENTS = 1 << 24,
    MOST_BUFFERS = 64,
    PRECISION = 256
};

struct allocation {
    const struct check_context *checker;
    cl_program program;
    cl_mem report; /* the first bad element, and the salt as proof that the kernel ran */
    struct memory_budget budget;
    cl_uint salt;
};

enum pass { WRITE_PATTERN, CHECK_PATTERN };

/* Why a buffer of some size did not work. */
struct size_failure {
    struct error error;
    cl_int create_status;
};

typedef bool size_test(struct allocation *self, size_t bytes, struct size_failure *failure);

static bool run_pass(const struct allocation *self, enum pass pass, cl_mem buffer, size_t bytes,
                     cl_uint salt, struct error *error)
{
    const struct check_context *checker = self->checker;
    const char *kernel = pass == CHECK_PATTERN ? "check_pattern" : "write_pattern";
    for (cl_ulong first = 0; first < bytes / ELEMENT_BYTES; first += LAUNCH_ELEMENTS) {
        size_t count = MIN_OF(bytes / ELEMENT_BYTES - first, LAUNCH_ELEMENTS);
        cl_uint report[2] = {CL_UINT_MAX, 0};
        if (!opencl_write(checker->session, self->report, 0, sizeof report, report, error) ||
            !check_run_kernel(checker, self->program, kernel,
                              CEIL_DIV(count, ELEMENTS_PER_ITEM * check_group_size(checker)),
                              OPENCL_ARGUMENTS(OPENCL_BUFFER(buffer), OPENCL_VALUE(first),
                                               OPENCL_UINT(count), OPENCL_VALUE(salt),
                                               OPENCL_BUFFER(self->report)),
                              error) ||
            !opencl_read(checker->session, self->report, 0, sizeof report, report, error))
            return false;
        bool has_bad_element = report[0] != CL_UINT_MAX;
        bool kernel_ran = report[1] == salt;
        if (pass == CHECK_PATTERN && (has_bad_element || !kernel_ran)) {
            cl_ulong element = has_bad_element ? first + report[0] : first;
            return FAIL(error, ERROR_WRONG,
                        "in a buffer of %s, what a kernel wrote at byte %llu does not read back",
                        show_bytes((double)bytes), (unsigned long long)element * ELEMENT_BYTES);
        }
    }
    return true;
}

static cl_mem create_buffer(const struct allocation *self, size_t bytes,
                            struct size_failure *failure)
{
    return opencl_buffer_and_status(self->checker->session, bytes, &failure->create_status,
                                    &failure->error);
}

static bool can_create(struct allocation *self, size_t bytes, struct size_failure *failure)
{
    cl_mem buffer = create_buffer(self, bytes, failure);
    opencl_release_buffer(buffer);
    return buffer != NULL;
}

static bool can_use(struct allocation *self, size_t bytes, struct size_failure *failure)
{
    cl_mem buffer = create_buffer(self, bytes, failure);
    self->salt++;
    bool ok = buffer && run_pass(self, WRITE_PATTERN, buffer, bytes, self->salt, &failure->error) &&
              run_pass(self, CHECK_PATTERN, buffer, bytes, self->salt, &failure->error);
    opencl_release_buffer(buffer);
    return ok;
}

/* Returns `most` if that works. Otherwise `failure` says why not, and the result is the largest
 * size that does work, to within a 256th of `most`. */
static size_t largest_size(struct allocation *self, size_test *works, size_t most,
                           struct size_failure *failure)
{
    if (most < ELEMENT_BYTES || works(self, most, failure))
        return most;
    size_t good = 0;
    for (size_t step = most / 2; step >= MAX_OF(most / PRECISION, ELEMENT_BYTES); step /= 2)
        if (works(self, good + step, &(struct size_failure){0}))
            good += step;
    return good;
}

static void record_size(const struct allocation *self, const char *id, size_t bytes, size_t tried,
                        const struct size_failure *failure, struct error *error)
{
    const struct error *why = &failure->error;
    const struct check_context *checker = self->checker;
    double claim = (double)checker->session->limits.allocation_bytes;
    const char *detail = NULL;
    if (why->kind == ERROR_NONE && (double)tried < claim)
        detail = text_format("the check was capped at this: %s", self->budget.reason);
    check_record(checker, id, (double)bytes, "bytes", detail, error);
    if (why->kind == ERROR_NONE || error->kind != ERROR_NONE)
        return;
    bool is_fault = why->kind == ERROR_WRONG || self->budget.surely_free ||
                    failure->create_status == CL_INVALID_BUFFER_SIZE;
    checker->checks->items[checker->checks->count - 1].status = (struct status){
        .outcome = is_fault ? OUTCOME_WRONG : OUTCOME_SKIPPED,
        .reason = text_format("the driver claims %s, but only about %s works: %s%s",
                              show_bytes(claim), show_bytes((double)bytes), why->message,
                              is_fault ? "" : text_format("; but %s", self->budget.reason)),
    };
}

static void try_beyond_claim(struct allocation *self, size_t claim, struct error *error)
{
    const char *id = "allocation.beyond_claim";
    size_t bytes = claim + claim / 4;
    struct size_failure failure = {0};
    if ((double)bytes > self->budget.to_touch)
        check_record_outcome(self->checker, id, OUTCOME_SKIPPED,
                             "that is more than this check may take", error);
    else if (can_use(self, bytes, &failure))
        check_record(self->checker, id, (double)bytes, "bytes",
                     "a quarter more than the claim works too", error);
    else
        check_record(
            self->checker, id, NAN, NULL,
            text_format("a quarter more than the claim does not work: %s", failure.error.message),
            error);
}

/* All buffers are written before any is read, which exposes buffers that share memory. */
static void count_buffers(struct allocation *self, size_t bytes, struct error *error)
{
    cl_mem buffers[MOST_BUFFERS + 1] = {0};
    size_t allowed = (size_t)fmin(self->budget.to_touch / (double)bytes, MOST_BUFFERS);
    size_t written = 0;
    struct error why = {0};
    for (; written < allowed; written++) {
        cl_uint salt = self->salt + 1 + (cl_uint)written;
        buffers[written] = opencl_buffer(self->checker->session, bytes, &why);
        if (!buffers[written] ||
            !run_pass(self, WRITE_PATTERN, buffers[written], bytes, salt, &why))
            break;
    }
    struct error read_back = {0};
    for (size_t i = 0; i < written && read_back.kind == ERROR_NONE; i++)
        run_pass(self, CHECK_PATTERN, buffers[i], bytes, self->salt + 1 + (cl_uint)i, &read_back);
    for (size_t i = 0; i <= written; i++)
        opencl_release_buffer(buffers[i]);
    const char *limit = written < allowed
                            ? text_format("then %s", why.message)
                            : text_format("no more were tried, as %s", self->budget.reason);
    if (read_back.kind == ERROR_WRONG)
        check_record_outcome(
            self->checker, "allocation.buffers", OUTCOME_WRONG,
            text_format("with %zu buffers at once, %s", written, read_back.message), error);
    else
        check_record(self->checker, "allocation.buffers", (double)written, NULL,
                     text_format("of %s at once; %s", show_bytes((double)bytes), limit), error);
}

static void check_sizes(struct allocation *self, struct error *error)
{
    size_t claim = self->checker->session->limits.allocation_bytes;
    check_record(self->checker, "allocation.claimed", (double)claim, "bytes", NULL, error);
    struct size_failure failure = {0};
    size_t tried = (size_t)fmin((double)claim, self->budget.to_create);
    size_t creatable = largest_size(self, can_create, tried, &failure);
    record_size(self, "allocation.creatable", creatable, tried, &failure, error);

    failure = (struct size_failure){0};
    tried = (size_t)fmin((double)claim, self->budget.to_touch);
    size_t verified = largest_size(self, can_use, MIN_OF(tried, creatable), &failure);
    record_size(self, "allocation.verified", verified, tried, &failure, error);
    if (verified == claim)
        try_beyond_claim(self, claim, error);
    if (verified >= ELEMENT_BYTES && 2 * (double)verified <= self->budget.to_touch)
        count_buffers(self, verified, error);
    else
        check_record_outcome(self->checker, "allocation.buffers", OUTCOME_SKIPPED,
                             "a second such buffer is more than this check may take", error);
}

bool check_allocation(const struct check_context *checker, struct error *error)
{
    struct allocation self = {.checker = checker,
                              .program = check_build(checker, allocation_source, "", error)};
    self.budget = memory_budget_for(checker);
    self.report = self.program ? opencl_buffer(checker->session, 2 * sizeof(cl_uint), error) : NULL;
    if (self.report)
        check_sizes(&self, error);
    opencl_release_buffer(self.report);
    opencl_release_program(self.program);
    return error->kind == ERROR_NONE;
}
