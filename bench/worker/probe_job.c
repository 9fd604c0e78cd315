#include "base/os/library.h"
#include "base/text.h"
#include "bench/worker/worker.h"
#include "probes/counters/process.h"
#include "probes/opencl/properties.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>

struct listing {
    size_t to_skip; /* objects that were there before the loader */
    fact_list *facts;
    struct error *error;
};

static void count_object(void *context, const char *path, const char *build_id)
{
    (void)path, (void)build_id;
    ++*(size_t *)context;
}

static void record_object(void *context, const char *path, const char *build_id)
{
    struct listing *listing = context;
    char resolved[PATH_MAX];
    const char *name = basename(path);
    const char *version = strstr(name, ".so");
    if (listing->to_skip > 0)
        listing->to_skip--;
    else /* The key has no version in it, so that an update shows as a change of value. */
        fact_add_text(
            listing->facts,
            text_format("library.%.*s", (int)(version ? (size_t)(version - name) : strlen(name)),
                        name),
            text_format("%s, build id %s", realpath(path, resolved) ? resolved : path, build_id),
            listing->error);
}

/* Loaders pass over a driver that does not load, and say nothing. The dynamic linker says why. */
static void open_directly(const char *library, fact_list *facts, struct error *error)
{
    static const struct symbol entry = {"clGetExtensionFunctionAddress", 0, false};
    struct error failure = {0};
    void *function = NULL;
    void *handle = library_open(library, &entry, 1, &function, &failure);
    fact_add_text(facts, handle ? "driver.path" : "driver.failure",
                  handle ? library_path(handle) : failure.message, error);
}

bool run_probe_job(const struct job *job, struct result *reply, struct error *error)
{
    struct opencl_inventory inventory = {0};
    struct listing listing = {0, &reply->environment, error};
    library_visit_loaded(count_object, &listing.to_skip);
    if (process_is_under_valgrind())
        fact_add_text(&reply->environment, "workers.under_valgrind", "yes", error);
    worker_announce("opening the loader");
    if (!opencl_load(error))
        return false;
    fact_add_text(&reply->environment, "opencl.loader", opencl_loader_path(), error);
    worker_announce("listing devices");
    bool ok = opencl_enumerate(&inventory, error) &&
              opencl_describe(&inventory, &reply->platforms, &reply->devices, error);
    opencl_inventory_free(&inventory);
    if (job->subject)
        open_directly(job->subject, &reply->environment, error);
    else
        library_visit_loaded(record_object, &listing);
    return ok && error->kind == ERROR_NONE;
}
