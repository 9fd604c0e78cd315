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

/* The program and the buffer that a measurement's launches use. */
struct setup {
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

static bool open_setup(struct setup *setup, const struct check_context *checker, size_t bytes,
                       struct error *error)
{
    const char *options = text_format("-DFLOAT=%s -DDOUBLE=%s -DREADS_PER_ITEM=%d -DIS_CPU=%d",
                                      vector_of(checker, "float"), vector_of(checker, "double"),
                                      READS_PER_ITEM, checker->device->type == DEVICE_CPU);
    *setup = (struct setup){.checker = checker,
                            .program = check_build(checker, peaks_source, options, error),
                            .bytes = bytes};
    setup->buffer = setup->program ? opencl_buffer(checker->session, bytes, error) : NULL;
    return setup->buffer != NULL;
}

static bool close_setup(struct setup *setup, const struct error *error)
{
    opencl_release_buffer(setup->buffer);
    opencl_release_program(setup->program);
    return error->kind == ERROR_NONE;
}

/* Returns the seconds per launch, with `launches` queued back to back. That is the best of `tries`,
 * after one launch to warm up. */
static double time_launches(const struct setup *setup, const char *name, size_t groups,
                            unsigned trips, unsigned launches, unsigned tries, struct error *error)
{
    const struct check_context *checker = setup->checker;
    cl_kernel kernel = opencl_kernel(
        setup->program, name,
        OPENCL_ARGUMENTS(OPENCL_BUFFER(setup->buffer), OPENCL_UINT(trips), OPENCL_UINT(1)), error);
    struct opencl_launch launch = {
        .kernel = kernel, .groups = groups, .group_size = check_group_size(checker)};
    double best = INFINITY;
    for (unsigned round = 0; kernel && round <= tries && error->kind == ERROR_NONE; round++) {
        bool is_warm_up = round == 0;
        unsigned count = is_warm_up ? 1 : launches;
        checker->announce(name);
        double start = clock_seconds();
        for (unsigned i = 0; i < count; i++)
            opencl_launch(checker->session, launch, error);
        opencl_finish(checker->session, error);
        if (!is_warm_up)
            best = fmin(best, (clock_seconds() - start) / launches);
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

static void measure_rate(const struct setup *setup, const char *kernel, double work_per_trip,
                         const char *unit, struct error *error)
{
    size_t groups = resident_groups(setup->checker);
    unsigned trips = 8;
    double seconds = time_launches(setup, kernel, groups, trips, 1, 1, error);
    for (; seconds < LONG_ENOUGH_S && trips < MOST_TRIPS; trips *= 4)
        seconds = time_launches(setup, kernel, groups, 4 * trips, 1, 1, error);
    seconds = time_launches(setup, kernel, groups, trips, launches_to_fill(seconds), TRIES, error);
    double work = (double)(groups * check_group_size(setup->checker)) * trips * work_per_trip;
    if (!isnan(seconds))
        check_record(setup->checker, text_format("peak.%s", kernel), work / seconds, unit, NULL,
                     error);
}

static void measure_launches(const struct setup *setup, struct error *error)
{
    enum { LAUNCHES = 200 };
    double queued = time_launches(setup, "nothing", 1, 0, LAUNCHES, TRIES, error);
    double waited = time_launches(setup, "nothing", 1, 0, 1, LAUNCHES, error);
    if (error->kind != ERROR_NONE)
        return;
    check_record(setup->checker, "peak.launch_queued", queued, "s", NULL, error);
    check_record(setup->checker, "peak.launch_waited", waited, "s", NULL, error);
}

enum direction { UPLOAD, DOWNLOAD };

static bool measure_transfer(const struct setup *setup, enum direction direction, void *host,
                             const char *id, struct error *error)
{
    struct opencl_session *session = setup->checker->session;
    double best = INFINITY;
    for (int i = 0; i < TRIES; i++) {
        setup->checker->announce("transfers");
        double start = clock_seconds();
        bool moved = direction == DOWNLOAD
                         ? opencl_read(session, setup->buffer, 0, setup->bytes, host, error)
                         : opencl_write(session, setup->buffer, 0, setup->bytes, host, error);
        if (!moved || !opencl_finish(session, error))
            return false;
        best = fmin(best, clock_seconds() - start);
    }
    check_record(setup->checker, id, (double)setup->bytes / best, "B/s", NULL, error);
    return true;
}

static void measure_transfers(const struct setup *setup, void *host, const char *suffix,
                              struct error *error)
{
    memset(host, 1, setup->bytes);
    if (measure_transfer(setup, UPLOAD, host, text_format("peak.upload%s", suffix), error))
        measure_transfer(setup, DOWNLOAD, host, text_format("peak.download%s", suffix), error);
}

static size_t size_within_budget(const struct check_context *checker, double wanted, double share)
{
    double limit = fmin((double)checker->session->limits.allocation_bytes,
                        share * memory_budget_for(checker).to_touch);
    size_t unit = check_group_size(checker) * READS_PER_ITEM * sizeof(cl_uint4);
    return MAX_OF((size_t)fmin(wanted, limit) / unit, 1) * unit;
}

/* Times transfers with ordinary memory, and with memory that the driver has pinned. */
static void measure_bus(struct setup *setup, struct error *error)
{
    struct opencl_session *session = setup->checker->session;
    opencl_release_buffer(setup->buffer);
    setup->bytes = size_within_budget(setup->checker, 0x1p26, 0.25);
    setup->buffer = opencl_buffer(session, setup->bytes, error);
    void *ordinary = setup->buffer ? pages_allocate(setup->bytes, 1, error) : NULL;
    if (ordinary)
        measure_transfers(setup, ordinary, "", error);
    pages_free(ordinary);
    if (error->kind != ERROR_NONE)
        return;
    cl_mem pinned = opencl_buffer_with(session, CL_MEM_ALLOC_HOST_PTR, setup->bytes, NULL, error);
    void *mapped =
        pinned ? opencl_map(session, pinned, CL_MAP_READ | CL_MAP_WRITE, setup->bytes, error)
               : NULL;
    if (mapped) {
        measure_transfers(setup, mapped, "_pinned", error);
        opencl_unmap(session, pinned, mapped, error);
    }
    opencl_release_buffer(pinned);
}

bool measure_device_peaks(const struct check_context *checker, struct error *error)
{
    struct setup setup;
    size_t widest = MAX_OF(width_of(checker, "float") * sizeof(float),
                           width_of(checker, "double") * sizeof(double));
    if (open_setup(&setup, checker, resident_groups(checker) * check_group_size(checker) * widest,
                   error)) {
        measure_rate(&setup, "fp32", 2.0 * MULTIPLY_ADDS_PER_TRIP * width_of(checker, "float"),
                     "FLOP/s", error);
        if (check_has_fp64(checker))
            measure_rate(&setup, "fp64", 2.0 * MULTIPLY_ADDS_PER_TRIP * width_of(checker, "double"),
                         "FLOP/s", error);
        measure_rate(&setup, "local_atomics", ATOMICS_PER_TRIP, "op/s", error);
        measure_launches(&setup, error);
        measure_bus(&setup, error);
    }
    return close_setup(&setup, error);
}

bool measure_device_bandwidth(const struct check_context *checker, struct error *error)
{
    /* The buffer is far larger than any cache, where there is room. */
    double wanted = device_shares_host_memory(checker->device) ? 0x1p29 : 0x1p31;
    struct setup setup;
    if (open_setup(&setup, checker, size_within_budget(checker, wanted, 1), error)) {
        size_t groups =
            setup.bytes / (check_group_size(checker) * READS_PER_ITEM * sizeof(cl_uint4));
        double seconds = time_launches(&setup, "fill_memory", groups, 0, 1, 1, error);
        seconds = time_launches(&setup, "read_memory", groups, 0, launches_to_fill(seconds), TRIES,
                                error);
        if (!isnan(seconds))
            check_record(checker, "peak.bandwidth", (double)setup.bytes / seconds, "B/s", NULL,
                         error);
    }
    return close_setup(&setup, error);
}

/* The time includes a first launch, because some drivers compile only then. */
bool measure_build_time(const struct check_context *checker, struct error *error)
{
    struct setup setup;
    double start = clock_seconds();
    if (open_setup(&setup, checker, check_group_size(checker) * WIDEST_RESULT, error))
        time_launches(&setup, "fp32", 1, 1, 1, 0, error);
    if (error->kind == ERROR_NONE)
        check_record(checker, "peak.build", clock_seconds() - start, "s", NULL, error);
    return close_setup(&setup, error);
}
