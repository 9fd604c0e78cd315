#include "base/intern.h"
#include "base/os/clock.h"
#include "base/text.h"
#include "reports/result/schema.h"

#include <math.h>
#include <string.h>

void result_init(struct result *result)
{
    record_init(&result_record, result);
    result->schema = RESULT_SCHEMA;
}

void result_begin(struct result *result, enum result_kind kind)
{
    result_init(result);
    result->version = TREEPROBE_VERSION;
    result->workload_version = WORKLOAD_VERSION;
    result->kind = kind;
    result->command = result_types[kind].command;
    result->started = intern(clock_utc_now());
}

double result_start_time(const struct result *result)
{
    return clock_parse_utc(result->started);
}

bool result_is_comparison(const struct result *result)
{
    return result_types[result->kind].compares_sides && result->inputs.count >= 2;
}

const struct result *measured_results(const struct result *result, size_t *count)
{
    *count = MAX_OF(result->inputs.count, 1);
    return result->inputs.count ? result->inputs.items : result;
}

const struct result *result_newest(const struct result *result)
{
    return result->inputs.count ? &result->inputs.items[result->inputs.count - 1] : result;
}

void result_explain(struct result *result, enum topic topic, const char *text, struct error *error)
{
    struct explanation *added = text ? LIST_ADD(&result->explanations, error) : NULL;
    if (added)
        *added = (struct explanation){.topic = topic, .text = intern(text)};
}

void result_free(struct result *result)
{
    record_free(&result_record, result);
}

const struct device *result_device(const struct result *result, const char *id)
{
    LIST_EACH (device, &result->devices)
        if (text_equal(device->id, id))
            return device;
    return NULL;
}

const struct bench_case *result_case(const struct result *result, const char *id)
{
    LIST_EACH (item, &result->cases)
        if (text_equal(item->id, id))
            return item;
    return NULL;
}

const char *check_subject(const struct check *check)
{
    return text_format("check/%s/%s", text_or(check->device, "?"), text_or(check->id, "?"));
}

const char *leak_subject(const struct leak *leak)
{
    return text_format("leak/%s", text_or(leak->id, "?"));
}

struct check *result_check(const struct result *result, const char *device, const char *id)
{
    LIST_EACH (check, &result->checks)
        if (device && text_equal(check->device, device) && text_equal(check->id, id))
            return check;
    return NULL;
}

bool result_is_gpu(const struct result *result, const char *device_id)
{
    const struct device *device = result_device(result, device_id);
    return device ? device->type == DEVICE_GPU : text_starts_with(device_id, CUDA_DEVICE);
}

static unsigned domain_of(const fact_list *facts, const char *key)
{
    return (unsigned)fmin(fmax(fact_number(facts, key), 0), 0xFFFF);
}

/* No address is better than that of another GPU. */
static const char *amd_address(const fact_list *facts)
{
    const char *topology = fact_text(facts, "topology_amd");
    LIST_EACH (fact, facts)
        if (fact->unknown && text_equal(fact->key, "pci_domain_amd"))
            return NULL;
    if (!text_starts_with(topology, "0000:"))
        return NULL;
    return text_format("%04x%s", domain_of(facts, "pci_domain_amd"), topology + strlen("0000"));
}

const char *device_pci_address(const struct device *device)
{
    const fact_list *facts = &device->facts;
    const char *address = text_or(fact_text(facts, "pci_address"), amd_address(facts));
    double bus = fact_number(facts, "pci_bus_id_nv");
    double slot = fact_number(facts, "pci_slot_id_nv");
    if (address || !(bus >= 0 && bus < 256 && slot >= 0 && slot < 256))
        return address;
    unsigned domain = domain_of(facts, "pci_domain_id_nv");
    return text_format("%04x:%02x:%02x.%x", domain, (unsigned)bus, (unsigned)slot >> 3,
                       (unsigned)slot & 7);
}

bool device_shares_host_memory(const struct device *device)
{
    return device->type == DEVICE_CPU || fact_is_yes(&device->facts, "host_unified_memory");
}

const char *device_why_unusable(const struct device *device)
{
    static const struct {
        const char *key, *start, *reason;
    } obstacles[] = {
        {"available", "no", "its driver says that it is not available"},
        {"compiler_available", "no", "its driver has no compiler"},
        {"opencl_c_version", "OpenCL C 1.0", "its driver has OpenCL C 1.0, and 1.2 is needed"},
        {"opencl_c_version", "OpenCL C 1.1", "its driver has OpenCL C 1.1, and 1.2 is needed"},
        {"profile", "EMBEDDED", "it has only the embedded profile, whose arithmetic may differ"},
    };
    for (size_t i = 0; i < COUNT_OF(obstacles); i++)
        if (text_starts_with(fact_text(&device->facts, obstacles[i].key), obstacles[i].start))
            return obstacles[i].reason;
    return NULL;
}

const char *result_describe_system(const struct result *result)
{
    const fact_list *host = &result->environment;
    const char *name = text_or(fact_text(host, "os.name"), "unknown system");
    return text_format("%s, %s %s", name, text_has(name, "Windows") ? "build" : "Linux",
                       text_or(fact_text(host, "os.kernel"), "unknown"));
}
