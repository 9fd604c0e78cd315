#include "base/os/embed.h"
#include "base/os/pages.h"
#include "base/text.h"
#include "kernels/gbt/opencl/state.h"
#include "probes/opencl/trace.h"

#include <stdio.h>

EMBED_TEXT(arithmetic_source, "kernels/gbt/arithmetic.h");
EMBED_TEXT(cuts_source, "kernels/gbt/cuts.h");
EMBED_TEXT(layout_source, "kernels/gbt/opencl/layout.h");
EMBED_TEXT(prepare_source, "kernels/gbt/opencl/prepare.cl");
EMBED_TEXT(bins_source, "kernels/gbt/opencl/bins.cl");
EMBED_TEXT(histogram_source, "kernels/gbt/opencl/histogram.cl");
EMBED_TEXT(search_source, "kernels/gbt/opencl/search.cl");
EMBED_TEXT(route_source, "kernels/gbt/opencl/route.cl");
EMBED_TEXT(softmax_source, "kernels/gbt/opencl/softmax.cl");

enum {
    LOCAL_BYTES = sizeof(cl_int) * GBT_BIN_SLOTS * BIN_WORDS,
    SMALLEST_GROUP = BIN_WORDS,
    USUAL_GROUP = 256,
    LARGEST_COUNT_GROUP = 1024, /* each work-group flushes 32 KiB, so few large ones are best */
};

/* A kernel's own limit can be lower than the device's, but NVIDIA states one lower than the real
 * one. So the histogram kernel is tried, on no rows. */
static bool can_launch(const struct gbt_program *program, struct error *error)
{
    struct gbt_shape shape = {.slabs = 1, .trees = 1};
    struct gbt_shard no_rows = {0};
    struct opencl_argument none = {.size = sizeof(cl_mem), .value = NULL};
    cl_kernel kernel =
        opencl_kernel(program->program, "count_histograms",
                      OPENCL_ARGUMENTS(OPENCL_UINT(0), OPENCL_VALUE(shape), OPENCL_VALUE(no_rows),
                                       none, none, none, none, none, none),
                      error);
    struct opencl_launch launch = {
        .kernel = kernel, .groups = 1, .group_size = program->count_group};
    bool ok = kernel && opencl_launch(program->session, launch, error) &&
              opencl_finish(program->session, error);
    opencl_release_kernel(kernel);
    return ok;
}

/* These use more registers than the histogram kernel, and cannot be tried without a table. */
static void check_stated_limits(const struct gbt_program *program)
{
    static const char *const names[] = {"search_splits", "route_rows", "advance_rows",
                                        "make_softmax_gradients"};
    struct opencl_session *session = program->session;
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        cl_kernel kernel = opencl_kernel(program->program, names[i], NULL, 0, &(struct error){0});
        size_t limit = SIZE_MAX;
        if (kernel)
            cl.GetKernelWorkGroupInfo(kernel, session->device.device, CL_KERNEL_WORK_GROUP_SIZE,
                                      sizeof limit, &limit, NULL);
        opencl_release_kernel(kernel);
        if (limit < program->route_group)
            session->refused_group = program->route_group;
    }
}

/* Pinned memory speeds up only a transfer to a card, and a reproducer cannot use it. */
static bool open_staging(struct gbt_program *program, struct error *error)
{
    struct opencl_session *session = program->session;
    program->staging_bytes = MIN_OF(MOST_STAGING_BYTES, session->limits.allocation_bytes);
    if (session->limits.shares_host_memory || trace_is_running()) {
        program->staged = pages_allocate(program->staging_bytes, 1, error);
        return program->staged != NULL;
    }
    program->staging =
        opencl_buffer_with(session, CL_MEM_ALLOC_HOST_PTR, program->staging_bytes, NULL, error);
    if (program->staging)
        program->staged = opencl_map(session, program->staging, CL_MAP_READ | CL_MAP_WRITE,
                                     program->staging_bytes, error);
    return program->staged != NULL;
}

/* A device that shares the host's memory is a CPU or a small GPU, and sorts slowly. */
static bool is_worth_binning_on(const struct opencl_limits *limits)
{
    return !limits->shares_host_memory && limits->allocation_bytes >= MOST_STAGING_BYTES;
}

bool gbt_program_build_with(struct gbt_program *program, struct opencl_session *session,
                            struct gbt_build build, struct error *error)
{
    const struct opencl_limits *limits = &session->limits;
    size_t usual = opencl_group_within(session, USUAL_GROUP);
    *program =
        (struct gbt_program){.session = session,
                             .count_group = build.count_group,
                             .search_group = usual,
                             .route_group = usual,
                             .bins_on_device = !build.bins_on_host && is_worth_binning_on(limits)};
    if (limits->local_bytes < LOCAL_BYTES || limits->work_group_size < SMALLEST_GROUP)
        return FAIL(error, ERROR_UNAVAILABLE,
                    "the trainer needs %d bytes of local memory and work-groups of %d; "
                    "the device has %llu and %zu",
                    LOCAL_BYTES, SMALLEST_GROUP, (unsigned long long)limits->local_bytes,
                    limits->work_group_size);
    /* Where they would only cost time to compile, the list ends before the kernels that bin. */
    const char *cuts_or_end = program->bins_on_device ? cuts_source : NULL;
    const char *const sources[] = {
        arithmetic_source, layout_source,  prepare_source, histogram_source, search_source,
        route_source,      softmax_source, cuts_or_end,    bins_source,      NULL};
    char options[256];
    snprintf(options, sizeof options,
             "-cl-std=CL1.2 -DCOUNT_GROUP=%zu -DSEARCH_GROUP=%zu -DROUTE_GROUP=%zu %s",
             program->count_group, program->search_group, program->route_group,
             text_or(build.more_options, ""));
    program->program = opencl_build(session, sources, options, error);
    return program->program && open_staging(program, error);
}

static bool build_within(struct gbt_program *program, struct opencl_session *session,
                         size_t count_group, struct error *error)
{
    struct gbt_build build = {.count_group = opencl_group_within(session, count_group)};
    return gbt_program_build_with(program, session, build, error);
}

bool gbt_program_build(struct gbt_program *program, struct opencl_session *session,
                       struct error *error)
{
    struct error refusal = {0};
    if (session->limits.work_group_size > USUAL_GROUP) {
        if (build_within(program, session, LARGEST_COUNT_GROUP, &refusal) &&
            can_launch(program, &refusal))
            return true;
        gbt_program_free(program);
        session->refused_group = 0;
    }
    while (build_within(program, session, USUAL_GROUP, error)) {
        check_stated_limits(program);
        can_launch(program, &refusal);
        if (!opencl_shrink_groups(session))
            return true;
        gbt_program_free(program);
    }
    return false;
}

void gbt_program_free(struct gbt_program *program)
{
    if (!program->staging)
        pages_free(program->staged);
    else if (program->staged)
        opencl_unmap(program->session, program->staging, program->staged, &(struct error){0});
    opencl_release_buffer(program->staging);
    opencl_release_program(program->program);
    program->program = NULL;
    program->staging = NULL;
    program->staged = NULL;
}
