#include "probes/host/host.h"

#include "base/os/pattern.h"
#include "base/os/system.h"
#include "base/text.h"
#include "probes/host/cgroup.h"
#include "probes/host/identity.h"
#include "probes/host/memory.h"
#include "probes/host/system_facts.h"
#include "probes/host/topology.h"

#include <math.h>

static void add_cpu_facts(const char *root, struct cpu_counts cpus, fact_list *facts,
                          struct error *error)
{
    double quota = cgroup_read_limits(root).quota_cpus;
    const struct {
        const char *key;
        double value;
        const char *unit;
    } counts[] = {
        {"cpu.packages", cpus.packages, NULL},
        {"cpu.numa_nodes", cpus.numa_nodes, NULL},
        {"cpu.cores", cpus.cores, NULL},
        {"cpu.threads", cpus.threads, NULL},
        {"cpu.core_kinds", cpus.core_kinds, NULL},
        {"cpu.l1d_cache", (double)cpus.cache_bytes[0], "bytes"},
        {"cpu.l2_cache", (double)cpus.cache_bytes[1], "bytes"},
        {"cpu.l3_cache", (double)cpus.cache_bytes[2], "bytes"},
        {"cpu.allowed_threads", cpus.allowed_threads, NULL},
        {"cpu.allowed_cores", cpus.allowed_cores, NULL},
        {"cpu.allowed_fast_cores", cpus.allowed_fast_cores, NULL},
        {"cpu.usable", quota < cpus.allowed_threads ? fmax(floor(quota), 1) : cpus.allowed_threads,
         NULL},
    };
    const char *model = text_or(identity_name_processor(root), cpus.model);
    if (*model)
        fact_add_text(facts, "cpu.model", model, error);
    else
        fact_add_unknown(facts, "cpu.model", "hwloc does not name it", error);
    for (size_t i = 0; i < COUNT_OF(counts); i++) {
        if (counts[i].value > 0)
            fact_add_number(facts, counts[i].key, counts[i].value, counts[i].unit, error);
        else
            fact_add_unknown(facts, counts[i].key, "hwloc lists none", error);
    }
    if (isnan(quota))
        fact_add_unknown(facts, "cpu.quota", SYSTEM_NAME " has no cgroups", error);
    else if (isinf(quota))
        fact_add_text(facts, "cpu.quota", "none", error);
    else
        fact_add_number(facts, "cpu.quota", quota, "CPUs", error);
}

/* Only these are recorded: the rest of an environment may hold secrets. */
bool host_variable_is_recorded(const char *name)
{
    static const char *const allowed[] = {
        "OCL_ICD_*",
        "OPENCL_LAYERS",
        "OPENCL_VENDOR_PATH",
        "POCL_*",
        "RUSTICL_*",
        "CL_CONFIG_*",
        "GPU_MAX_*",
        "GPU_SINGLE_ALLOC_PERCENT",
        "GPU_DEVICE_ORDINAL",
        "HSA_OVERRIDE_GFX_VERSION",
        "NEOReadDebugKeys",
        "AllowUnrestrictedSize",
        "*_VISIBLE_DEVICES",
        "CUDA_CACHE_*",
        "CUDA_DEVICE_ORDER",
        "CUDA_LAUNCH_BLOCKING",
        "OMP_*",
        "GOMP_*",
        "KMP_*",
        "HWLOC_*",
        "MALLOC_*",
        "GLIBC_TUNABLES",
        "LD_LIBRARY_PATH",
        "LD_PRELOAD",
    };
    for (size_t i = 0; i < COUNT_OF(allowed); i++)
        if (wildcard_matches(allowed[i], name))
            return true;
    return false;
}

void host_add_variables(const struct environment *environment, fact_list *facts,
                        struct error *error)
{
    LIST_EACH (setting, &environment->settings) {
        const char *name = setting_name(*setting);
        if (host_variable_is_recorded(name))
            fact_add_text(facts, text_format("variable.%s", name), setting_text(*setting), error);
    }
}

bool host_probe(const char *root, fact_list *facts, struct error *error)
{
    system_facts_probe(root, facts, error);
    struct topology *topology = topology_open(error);
    if (topology)
        add_cpu_facts(root, topology_count(topology), facts, error);
    topology_close(topology);
    identity_probe(root, facts, error);
    memory_probe(root, facts, error);
    return error->kind == ERROR_NONE;
}
