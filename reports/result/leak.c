#include "reports/result/leak.h"

#include "base/text.h"
#include "base/units.h"

enum { SOME_PAGES = 64 << 10, HALF_A_PAGE = 2048 };

/* clang-format off */
#define OBJECTS(noun) \
    {.name = "opencl." noun, .counted = "references", .opencl_object = (noun), .resolution = 0.5}

const struct resource_type resource_types[] = {
    [RESOURCE_NONE] = {.name = ""},
    [RESOURCE_HEAP] = {.name = "heap", .resolution = 128},
    [RESOURCE_BLOCKS] = {.name = "blocks", .counted = "blocks", .resolution = 2},
    [RESOURCE_VALGRIND] = {.name = "valgrind", .resolution = 128},
    [RESOURCE_DEVICE] = {.name = "device", .words = "device memory", .resolution = 1 << 20,
                         .is_paged = true, .is_noisy = true},
    [RESOURCE_DESCRIPTORS] = {.name = "descriptors", .counted = "descriptors", .resolution = 0.5},
    [RESOURCE_THREADS] = {.name = "threads", .counted = "threads", .resolution = 0.5},
    [RESOURCE_CONTEXTS] = OBJECTS("context"),
    [RESOURCE_QUEUES] = OBJECTS("queue"),
    [RESOURCE_PROGRAMS] = OBJECTS("program"),
    [RESOURCE_KERNELS] = OBJECTS("kernel"),
    [RESOURCE_BUFFERS] = OBJECTS("buffer"),
    [RESOURCE_EVENTS] = OBJECTS("event"),
    [RESOURCE_SAMPLERS] = OBJECTS("sampler"),
    [RESOURCE_RESIDENT] = {.name = "resident", .words = "resident memory", .resolution = SOME_PAGES,
                           .is_host_pages = true, .is_paged = true, .is_noisy = true},
    [RESOURCE_TRIMMED] = {.name = "trimmed", .words = "resident memory", .resolution = SOME_PAGES,
                          .is_host_pages = true, .is_paged = true, .is_noisy = true},
    [RESOURCE_MAPPED] = {.name = "mapped", .words = "mapped memory", .resolution = HALF_A_PAGE,
                         .is_host_pages = true, .is_paged = true},
    [RESOURCE_MAPPINGS] = {.name = "mappings", .counted = "mappings", .resolution = 2,
                           .is_host_pages = true, .is_paged = true},
    [RESOURCE_CHILDREN] = {.name = "children", .words = "the number of its child processes",
                           .counted = "processes", .resolution = 0.5, .is_of_children = true},
    [RESOURCE_CHILD_MEMORY] = {.name = "children.memory",
                               .words = "the memory of its child processes",
                               .resolution = SOME_PAGES, .is_paged = true, .is_noisy = true,
                               .is_of_children = true},
    {0},
};
#undef OBJECTS
/* clang-format on */

const struct loop_type loop_types[] = {
    [LOOP_NONE] = {.name = ""},
    [LOOP_TRAINING] = {.name = "training", .kind = LOOP_KIND_ENGINE},
    [LOOP_BUFFER] = {.name = "buffer", .kind = LOOP_KIND_DRIVER, .makes = RESOURCE_BUFFERS},
    [LOOP_EVENT] = {.name = "event",
                    .kind = LOOP_KIND_DRIVER,
                    .makes = RESOURCE_EVENTS,
                    .launches = true},
    [LOOP_KERNEL] = {.name = "kernel",
                     .kind = LOOP_KIND_DRIVER,
                     .makes = RESOURCE_KERNELS,
                     .launches = true},
    [LOOP_QUEUE] = {.name = "queue",
                    .kind = LOOP_KIND_DRIVER,
                    .makes = RESOURCE_QUEUES,
                    .launches = true},
    [LOOP_BUILD] = {.name = "build", .kind = LOOP_KIND_DRIVER, .makes = RESOURCE_PROGRAMS},
    [LOOP_PROGRAM_FIRST] = {.name = "program-first",
                            .kind = LOOP_KIND_DRIVER,
                            .makes = RESOURCE_PROGRAMS},
    [LOOP_CONTEXT] = {.name = "context", .kind = LOOP_KIND_DRIVER, .makes = RESOURCE_CONTEXTS},

    [LOOP_FRESH_THREADS] = {.name = "fresh-threads", .kind = LOOP_KIND_ENGINE},
    [LOOP_OTHER_LABELS] = {.name = "other-labels", .kind = LOOP_KIND_ENGINE},
    [LOOP_OPEN] = {.name = "open", .kind = LOOP_KIND_ENGINE},
    [LOOP_LIVE_THREADS] = {.name = "live-threads", .kind = LOOP_KIND_ENGINE},
    [LOOP_CPU] = {.name = "cpu", .kind = LOOP_KIND_ON_CPU},
    [LOOP_LOAD] = {.name = "load", .kind = LOOP_KIND_STAGE},
    [LOOP_TRAIN] = {.name = "train", .kind = LOOP_KIND_STAGE},
    [LOOP_PREDICT] = {.name = "predict", .kind = LOOP_KIND_STAGE},
    [LOOP_VALGRIND] = {.name = "valgrind", .kind = LOOP_KIND_MEMCHECK},
    {0},
};

const char *const culprit_names[] = {
    [CULPRIT_NONE] = "",
    [CULPRIT_LIBRARY] = "library",
    [CULPRIT_DRIVER] = "driver",
    [CULPRIT_ALLOCATOR] = "allocator",
    [CULPRIT_UNKNOWN] = "unknown",
    [CULPRIT_USER] = "user",
    NULL,
};

const char *const holding_names[] = {"", "user", "library", "object", "garbage", NULL};

const char *loop_name(enum loop_id id)
{
    return loop_types[id].name;
}

const char *resource_name(enum resource_id id)
{
    return resource_types[id].name;
}

const char *cycle_noun(const struct case_spec *spec)
{
    return spec->call_name ? "call" : "cycle";
}

enum loop_id loop_find(const char *name, struct error *error)
{
    const char *names = NULL;
    for (enum loop_id id = LOOP_TRAINING; id < LOOP_VALGRIND; id++) {
        if (text_equal(loop_name(id), name))
            return id;
        names = text_join(names, ", ", loop_name(id));
    }
    error_set(error, ERROR_USAGE, "there is no loop \"%s\"; there are %s", name, names);
    return LOOP_NONE;
}

bool loop_runs_only_a_driver(enum loop_id id, const struct case_spec *spec)
{
    return loop_types[id].kind == LOOP_KIND_DRIVER || case_runs_only_a_driver(spec);
}

bool loop_has_constant_labels(enum loop_id id, const struct case_spec *spec)
{
    return id == LOOP_OTHER_LABELS ? !spec->constant_labels : spec->constant_labels;
}

const struct loop *leak_loop(const struct leak *leak, enum loop_id id)
{
    for (size_t i = 0; leak && i < leak->loops.count; i++)
        if (leak->loops.items[i].id == id && leak->loops.items[i].resources.count)
            return &leak->loops.items[i];
    return NULL;
}

struct resource *loop_resource(const struct loop *loop, enum resource_id id)
{
    for (size_t i = 0; loop && i < loop->resources.count; i++)
        if (loop->resources.items[i].id == id && !loop->resources.items[i].unknown)
            return &loop->resources.items[i];
    return NULL;
}

const struct recording *leak_recording(const struct leak *leak, enum loop_id id)
{
    LIST_EACH (recording, &leak->recordings)
        if (recording->loop == id)
            return recording;
    return NULL;
}

bool resource_is_on_device(enum resource_id id)
{
    return id == RESOURCE_DEVICE || resource_types[id].opencl_object;
}

bool resource_is_bytes(const struct resource *resource)
{
    return !resource_types[resource->id].counted;
}

const char *resource_show(const struct resource *resource, double amount)
{
    return resource_is_bytes(resource) ? show_bytes(amount) : show_number(amount);
}
