#include "bench/worker/worker.h"
#include "probes/counters/process.h"
#include "probes/opencl/properties.h"

bool run_probe_job(const struct job *job, struct result *reply, struct error *error)
{
    (void)job;
    struct opencl_inventory inventory = {0};
    if (process_is_under_valgrind())
        fact_add_text(&reply->environment, "workers.under_valgrind", "yes", error);
    worker_announce("opening the loader");
    if (!opencl_load(error))
        return false;
    fact_add_text(&reply->environment, "opencl.loader", opencl_loader_path(), error);
    worker_announce("listing devices");
    bool ok = opencl_enumerate(&inventory, error) && opencl_describe(&inventory, reply, error);
    opencl_inventory_free(&inventory);
    return ok;
}
