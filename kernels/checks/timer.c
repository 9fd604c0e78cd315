/* Checks the driver's profiling timer against the wall clock. */
#include "base/os/clock.h"
#include "base/text.h"
#include "base/units.h"
#include "kernels/checks/context.h"

#include <math.h>

static const char SOURCE[] = "KERNEL keep_busy(__global uint *out, uint trips) {\n"
                             "    uint value = get_global_id(0);\n"
                             "    for (uint trip = 0; trip < trips; trip++) value = (value ^ value "
                             ">> 7) * 2654435761U + 1;\n"
                             "    if (value == trips) *out = value;\n"
                             "}";

enum { TRIPS = 4096, TRIES = 8, MOST_GROUPS = 1 << 22 };

/* The wall clock also counts the launch and any wait for a CPU, so a sound timer can only read
 * less, and should come near it in at least one try. */
static const double LONG_ENOUGH_S = 0.02, LOWEST_SHARE = 0.5, HIGHEST_SHARE = 1.1;

struct reading {
    double wall_s, event_s;
};

static bool take_reading(const struct check_context *checker, cl_kernel kernel, size_t groups,
                         struct reading *reading, struct error *error)
{
    struct opencl_launch launch = {
        .kernel = kernel, .groups = groups, .group_size = check_group_size(checker)};
    cl_event event = NULL;
    cl_ulong start = 0;
    cl_ulong end = 0;
    checker->announce("timer");
    double began = clock_seconds();
    bool ok = opencl_launch_with_event(checker->session, launch, &event, error) &&
              opencl_finish(checker->session, error);
    reading->wall_s = clock_seconds() - began;
    ok = ok &&
         OPENCL_CALL(error, GetEventProfilingInfo, event, CL_PROFILING_COMMAND_START, sizeof start,
                     &start, NULL) &&
         OPENCL_CALL(error, GetEventProfilingInfo, event, CL_PROFILING_COMMAND_END, sizeof end,
                     &end, NULL);
    reading->event_s = 1e-9 * (double)(cl_long)(end - start);
    if (event)
        cl.ReleaseEvent(event);
    return ok;
}

/* Each size runs twice, as a driver may compile at the first launch of a size. */
static bool find_long_launch(const struct check_context *checker, cl_kernel kernel, size_t *groups,
                             struct error *error)
{
    for (*groups = 1;; *groups *= 4) {
        struct reading first;
        struct reading second;
        if (!take_reading(checker, kernel, *groups, &first, error) ||
            !take_reading(checker, kernel, *groups, &second, error))
            return false;
        if (fmin(first.wall_s, second.wall_s) >= LONG_ENOUGH_S || *groups >= MOST_GROUPS)
            return true;
    }
}

static bool compare_clocks(const struct check_context *checker, cl_kernel kernel,
                           struct error *error)
{
    size_t groups = 0;
    struct reading best = {0};
    if (!find_long_launch(checker, kernel, &groups, error))
        return false;
    for (int i = 0; i < TRIES && !(best.event_s > 0.9 * best.wall_s); i++) {
        struct reading reading;
        if (!take_reading(checker, kernel, groups, &reading, error))
            return false;
        if (i == 0 || reading.event_s / reading.wall_s > best.event_s / best.wall_s)
            best = reading;
    }
    double share = best.event_s / best.wall_s;
    if (share >= LOWEST_SHARE && share <= HIGHEST_SHARE)
        check_record(checker, "timer", share, NULL,
                     "a kernel's time by its events, over that by the wall clock", error);
    else
        check_record_outcome(
            checker, "timer", OUTCOME_WRONG,
            text_format("by its events a kernel %s, and by the wall clock it took %s",
                        share < 0 ? "ended before it began"
                                  : text_format("took %s", show_seconds(best.event_s)),
                        show_seconds(best.wall_s)),
            error);
    return true;
}

bool check_timer(const struct check_context *checker, struct error *error)
{
    cl_program program = check_build(checker, SOURCE, "", error);
    cl_mem out = program ? opencl_buffer(checker->session, sizeof(cl_uint), error) : NULL;
    cl_kernel kernel =
        out ? opencl_kernel(program, "keep_busy",
                            OPENCL_ARGUMENTS(OPENCL_BUFFER(out), OPENCL_UINT(TRIPS)), error)
            : NULL;
    bool ok = kernel && compare_clocks(checker, kernel, error);
    opencl_release_kernel(kernel);
    opencl_release_buffer(out);
    opencl_release_program(program);
    return ok;
}
