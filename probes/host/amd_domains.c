#include "base/text.h"
#include "probes/host/gpus.h"
#include "probes/host/sysfile.h"

#include <math.h>

enum { MOST_NODES = 256 };

/* The domains of the kernel's GPUs at one bus, slot and function. */
struct domains {
    double items[MOST_NODES];
    size_t count;
};

static const char *address_of_node(const char *properties)
{
    double location = sysfile_find_number(properties, "location_id");
    if (!(sysfile_find_number(properties, "simd_count") > 0 && location >= 0 && location <= 0xFFFF))
        return NULL;
    unsigned bits = (unsigned)location;
    return text_format("0000:%02x:%02x.%x", bits >> 8, bits >> 3 & 0x1F, bits & 7);
}

/* A node that this process may not use cannot be read, and the driver does not list it either. */
static void find_domains(const char *root, const char *topology, struct domains *domains)
{
    domains->count = 0;
    for (unsigned node = 0; node < MOST_NODES; node++) {
        char properties[4096];
        sysfile_read(properties, sizeof properties,
                     "%s/sys/class/kfd/kfd/topology/nodes/%u/properties", root, node);
        if (text_equal(address_of_node(properties), topology))
            domains->items[domains->count++] = fmax(sysfile_find_number(properties, "domain"), 0);
    }
}

static size_t count_at(const struct device *first, const struct device *end, const char *topology)
{
    size_t count = 0;
    for (const struct device *device = first; device < end; device++)
        count += text_equal(fact_text(&device->facts, "topology_amd"), topology);
    return count;
}

void gpus_add_amd_domains(const char *root, device_list *devices, struct error *error)
{
    LIST_EACH (device, devices) {
        const char *topology = fact_text(&device->facts, "topology_amd");
        struct domains domains = {0};
        if (topology)
            find_domains(root, topology, &domains);
        if (domains.count == 0)
            continue;
        size_t place = domains.count == 1 ? 0 : count_at(devices->items, device, topology);
        size_t listed = count_at(devices->items, devices->items + devices->count, topology);
        if (domains.count == 1 || domains.count == listed)
            fact_add_number(&device->facts, "pci_domain_amd", domains.items[place], NULL, error);
        else
            fact_add_unknown(&device->facts, "pci_domain_amd",
                             "the driver shows only some of the GPUs at this address", error);
    }
}
