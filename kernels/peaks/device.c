#include "base/os/clock.h"
#include "base/os/embed.h"
#include "base/os/pages.h"
#include "base/text.h"
#include "kernels/checks/budget.h"
#include "kernels/peaks/peaks.h"

#include <math.h>
#include <string.h>

EMBED_TEXT(peaks_source, "kernels/peaks/device.cl");

enum {
    MULTIPLY_ADDS_PER_TRIP = 256,
    ATOMICS_PER_TRIP = 16,
    READS_PER_ITEM = 8,
    ITEMS_PER_COMPUTE_UNIT = 6144, /* whole waves, whether a unit holds 1536 or 2048 */
    WIDEST_RESULT = 16 * sizeof(double),
    MOST_TRIPS = 2048, /* under the 65,535 trips, nested loops together, at which Rusticl stops */
    TRIES = 5,
};

static const double LONG_ENOUGH_S = 0.01;

struct bench {
    const struct check_context *checker;
    cl_program program;
    cl_mem buffer;
    size_t bytes;
};

static unsigned width_of(const struct check_context *checker, const char *type)
{
    double width =
        fact_number(&checker->device->facts, text_format("preferred_vector_width_%s", type));
    double native =
        fact_number(&checker->device->facts, text_format("native_vector_width_%s", type));
    return (unsigned)exp2(floor(log2(fmin(fmax(fmax(width, native), 1), 16))));
}

static const char *vector_of(const struct check_context *checker, const char *type)
{
    return width_of(checker, type) > 1 ? text_format("%s%u", type, width_of(checker, type)) : type;
}

static bool open_bench(struct bench *bench, const struct check_context *checker, size_t bytes,
                       struct error *error)
{
    const char *options = text_format("-DFLOAT=%s -DDOUBLE=%s -DREADS_PER_ITEM=%d -DIS_CPU=%d",
                                      vector_of(checker, "float"), vector_of(checker, "double"),
                                      READS_PER_ITEM, checker->device->type == DEVICE_CPU);
    *bench =
        (struct bench){checker, check_build(checker, peaks_source, options, error), NULL, bytes};
    bench->buffer = bench->program ? opencl_buffer(checker->session, bytes, error) : NULL;
    return bench->buffer != NULL;
}

static bool close_bench(struct bench *bench, const struct error *error)
{
    opencl_release_buffer(bench->buffer);
    opencl_release_program(bench->program);
    return error->kind == ERROR_NONE;
}

/* Seconds a launch, of `launches` queued back to back: the best of some tries, after one to warm
 * up. */
static double time_launches(const struct bench *bench, const char *name, size_t groups,
                            unsigned trips, unsigned launches, unsigned tries, struct error *error)
{
    const struct check_context *checker = bench->checker;
    cl_kernel kernel = opencl_kernel(
        bench->program, name,
        OPENCL_ARGUMENTS(OPENCL_BUFFER(bench->buffer), OPENCL_UINT(trips), OPENCL_UINT(1)), error);
    double best = INFINITY;
    for (unsigned round = 0; kernel && round <= tries && error->kind == ERROR_NONE; round++) {
        checker->announce(name);
        double start = clock_seconds();
        for (unsigned i = 0; i < (round ? launches : 1); i++)
            opencl_launch(checker->session,
                          (struct opencl_launch){kernel, groups, check_group_size(checker), NULL},
                          error);
        opencl_finish(checker->session, error);
        best = round ? fmin(best, (clock_seconds() - start) / launches) : best;
    }
    opencl_release_kernel(kernel);
    return error->kind == ERROR_NONE ? best : (double)NAN;
}

static unsigned launches_to_fill(double seconds)
{
    return (unsigned)fmin(fmax(ceil(LONG_ENOUGH_S / seconds), 1), 1000);
}

static size_t resident_groups(const struct check_context *checker)
{
    return (size_t)MAX_OF(checker->session->limits.compute_units, 1) * ITEMS_PER_COMPUTE_UNIT /
           check_group_size(checker);
}

static void measure_rate(const struct bench *bench, const char *kernel, double work_per_trip,
                         const char *unit, struct error *error)
{
    size_t groups = resident_groups(bench->checker);
    unsigned trips = 8;
    double seconds = time_launches(bench, kernel, groups, trips, 1, 1, error);
    for (; seconds < LONG_ENOUGH_S && trips < MOST_TRIPS; trips *= 4)
        seconds = time_launches(bench, kernel, groups, 4 * trips, 1, 1, error);
    seconds = time_launches(bench, kernel, groups, trips, launches_to_fill(seconds), TRIES, error);
    double work = (double)(groups * check_group_size(bench->checker)) * trips * work_per_trip;
    if (!isnan(seconds))
        check_record(bench->checker, text_format("peak.%s", kernel), work / seconds, unit, NULL,
                     error);
}

static void measure_launches(const struct bench *bench, struct error *error)
{
    enum { LAUNCHES = 200 };
    double queued = time_launches(bench, "nothing", 1, 0, LAUNCHES, TRIES, error);
    double waited = time_launches(bench, "nothing", 1, 0, 1, LAUNCHES, error);
    if (error->kind != ERROR_NONE)
        return;
    check_record(bench->checker, "peak.launch_queued", queued, "s", NULL, error);
    check_record(bench->checker, "peak.launch_waited", waited, "s", NULL, error);
}

static void measure_transfers(const struct bench *bench, void *host, const char *kind,
                              struct error *error)
{
    struct opencl_session *session = bench->checker->session;
    for (int down = 0; host && down < 2; down++) {
        double best = INFINITY;
        for (int i = 0; i < TRIES; i++) {
            bench->checker->announce("transfers");
            double start = clock_seconds();
            if (!(down ? opencl_read(session, bench->buffer, 0, bench->bytes, host, error)
                       : opencl_write(session, bench->buffer, 0, bench->bytes, host, error)) ||
                !opencl_finish(session, error))
                return;
            best = fmin(best, clock_seconds() - start);
        }
        check_record(bench->checker, text_format("peak.%s%s", down ? "download" : "upload", kind),
                     (double)bench->bytes / best, "B/s", NULL, error);
    }
}

static size_t size_within_budget(const struct check_context *checker, double wanted, double share)
{
    double limit = fmin((double)checker->session->limits.allocation_bytes,
                        share * budget_for(checker).to_touch);
    size_t unit = check_group_size(checker) * READS_PER_ITEM * sizeof(cl_uint4);
    return MAX_OF((size_t)fmin(wanted, limit) / unit, 1) * unit;
}

/* From ordinary memory, and from memory that the driver has pinned. */
static void measure_bus(struct bench *bench, struct error *error)
{
    struct opencl_session *session = bench->checker->session;
    opencl_release_buffer(bench->buffer);
    bench->bytes = size_within_budget(bench->checker, 0x1p26, 0.25);
    bench->buffer = opencl_buffer(session, bench->bytes, error);
    void *ordinary = bench->buffer ? pages_allocate(bench->bytes, 1, error) : NULL;
    if (ordinary)
        measure_transfers(bench, memset(ordinary, 1, bench->bytes), "", error);
    pages_free(ordinary);
    cl_mem pinned = error->kind == ERROR_NONE ? opencl_buffer_with(session, CL_MEM_ALLOC_HOST_PTR,
                                                                   bench->bytes, NULL, error)
                                              : NULL;
    void *mapped =
        pinned ? opencl_map(session, pinned, CL_MAP_READ | CL_MAP_WRITE, bench->bytes, error)
               : NULL;
    if (mapped) {
        measure_transfers(bench, memset(mapped, 1, bench->bytes), "_pinned", error);
        opencl_unmap(session, pinned, mapped, error);
    }
    opencl_release_buffer(pinned);
}

bool measure_device_peaks(const struct check_context *checker, struct error *error)
{
    struct bench bench;
    size_t widest = MAX_OF(width_of(checker, "float") * sizeof(float),
                           width_of(checker, "double") * sizeof(double));
    if (open_bench(&bench, checker, resident_groups(checker) * check_group_size(checker) * widest,
                   error)) {
        measure_rate(&bench, "fp32", 2.0 * MULTIPLY_ADDS_PER_TRIP * width_of(checker, "float"),
                     "FLOP/s", error);
        if (check_has_fp64(checker))
            measure_rate(&bench, "fp64", 2.0 * MULTIPLY_ADDS_PER_TRIP * width_of(checker, "double"),
                         "FLOP/s", error);
        measure_rate(&bench, "local_atomics", ATOMICS_PER_TRIP, "op/s", error);
        measure_launches(&bench, error);
        measure_bus(&bench, error);
    }
    return close_bench(&bench, error);
}

bool measure_device_bandwidth(const struct check_context *checker, struct error *error)
{
    /* Far larger than any cache, where there is room. */
    double wanted = device_shares_host_memory(checker->device) ? 0x1p29 : 0x1p31;
    struct bench bench;
    if (open_bench(&bench, checker, size_within_budget(checker, wanted, 1), error)) {
        size_t groups =
            bench.bytes / (check_group_size(checker) * READS_PER_ITEM * sizeof(cl_uint4));
        double seconds = time_launches(&bench, "fill_memory", groups, 0, 1, 1, error);
        seconds = time_launches(&bench, "read_memory", groups, 0, launches_to_fill(seconds), TRIES,
                                error);
        if (!isnan(seconds))
            check_record(checker, "peak.bandwidth", (double)bench.bytes / seconds, "B/s", NULL,
                         error);
    }
    return close_bench(&bench, error);
}

/* Up to the end of a first launch, as some drivers compile only then. */
bool measure_build_time(const struct check_context *checker, struct error *error)
{
    struct bench bench;
    double start = clock_seconds();
    if (open_bench(&bench, checker, check_group_size(checker) * WIDEST_RESULT, error))
        time_launches(&bench, "fp32", 1, 1, 1, 0, error);
    if (error->kind == ERROR_NONE)
        check_record(checker, "peak.build", clock_seconds() - start, "s", NULL, error);
    return close_bench(&bench, error);
}
