#include "bench/commands/verify/burn_in_plan.h"

#include "bench/target/workloads/workload_plan.h"

#include <math.h>

enum device_class { LARGE_GPU, CARD, SMALL_GPU, NATIVE, CPU_DRIVER, DEVICE_CLASSES };

/* All are rows of a preset, which has their hashes. A device that the host cannot feed with its own
 * class's table takes the next one that fits. */
static const struct shape shapes[DEVICE_CLASSES] = {
    [LARGE_GPU] = {{10000000, 28, 100, 6, 255}}, [CARD] = {{1000000, 28, 100, 6, 255}},
    [SMALL_GPU] = {{1000000, 28, 20, 6, 255}},   [NATIVE] = {{100000, 28, 20, 6, 255}},
    [CPU_DRIVER] = {{10000, 28, 20, 6, 255}},
};

static const struct shape quick_shape = {{1000, 28, 20, 6, 255}};

static const double LARGE_GPU_BYTES = 10 * 0x1p30, QUICK_BYTES = 256 * 0x1p20;

/* Of the host's free memory: for the workers' own tables, for the copies of all devices that use
 * it, and what must stay free whoever takes the rest. */
static const double TABLE_SHARE = 0.2, COPY_SHARE = 0.5, SPARED_SHARE = 0.2;

/* How many of the burn-in's devices are of each kind. */
struct company {
    unsigned gpus, users_of_host_memory, drivers_of_same_gpu;
};

static enum device_class class_of(const struct device *device)
{
    if (!device)
        return NATIVE;
    if (device->type == DEVICE_CPU)
        return CPU_DRIVER;
    if (device_shares_host_memory(device))
        return SMALL_GPU;
    return device->global_memory_bytes >= LARGE_GPU_BYTES ? LARGE_GPU : CARD;
}

static struct company company_of(const struct suite *suite, const char *pci_address)
{
    struct company company = {0};
    LIST_EACH (backend, &suite->backends) {
        const struct device *other = result_device(&suite->result, backend->device);
        company.gpus += other && other->type != DEVICE_CPU;
        company.users_of_host_memory += !other || device_shares_host_memory(other);
        company.drivers_of_same_gpu +=
            other && pci_address && text_equal(device_pci_address(other), pci_address);
    }
    return company;
}

/* On the CPU each thread trains by itself. */
static double host_bytes(struct case_spec spec)
{
    double trainers = case_is_on_cpu(&spec) ? spec.threads : 1;
    spec.threads = 1;
    return trainers * trees_plan.estimate_memory(&spec).host_bytes;
}

static void choose_task(const struct suite *suite, double room_bytes, struct case_spec *spec)
{
    double allowed = TABLE_SHARE * room_bytes / (double)suite->backends.count;
    enum device_class first = class_of(result_device(&suite->result, spec->device));
    for (size_t i = first; !suite->request->quick && i < DEVICE_CLASSES; i++) {
        shape_apply(shapes[i], WORKLOAD_TREES, spec);
        if (host_bytes(*spec) <= allowed)
            return;
    }
    shape_apply(quick_shape, WORKLOAD_TREES, spec);
}

struct job burn_in_job_for(const struct suite *suite, const struct case_spec *backend,
                           struct memory_room room)
{
    const struct device *device = result_device(&suite->result, backend->device);
    struct job job = site_job(&suite->site, JOB_BURN_IN, backend);
    struct company company = company_of(suite, job.pci_address);
    bool runs_on_cores = !device || device->type == DEVICE_CPU;
    job.spec.threads = site_usable_cpus(&suite->site);
    if (!runs_on_cores)
        job.spec.threads = CEIL_DIV(job.spec.threads, MAX_OF(company.gpus, 1));
    choose_task(suite, room.bytes, &job.spec);
    job.burn_in = (struct burn_in_job){.origin = suite->started_at,
                                       .duration_s = suite->request->duration_s,
                                       .expected_hash = preset_model_hash(&job.spec),
                                       .most_bytes = NAN,
                                       .spared_host_bytes = SPARED_SHARE * room.bytes,
                                       .drivers = MAX_OF(company.drivers_of_same_gpu, 1),
                                       .runs_on_cores = runs_on_cores,
                                       .gives_way = runs_on_cores && company.gpus > 0};
    if (!device || job.shares_host_memory)
        job.burn_in.most_bytes = COPY_SHARE * room.bytes / MAX_OF(company.users_of_host_memory, 1);
    if (suite->request->quick)
        job.burn_in.most_bytes = fmin(job.burn_in.most_bytes, QUICK_BYTES);
    return job;
}
