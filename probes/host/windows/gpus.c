#include "probes/host/gpus.h"

#include "probes/host/windows/adapters.h"
#include "probes/host/windows/registry.h"

#include <stdlib.h>
#include <string.h>

enum { NVIDIA = 0x10de };

/* Other adapters, such as that of a remote desktop, cannot compute. */
static const struct vendor {
    unsigned id;
    const char *name;
} vendors[] = {{NVIDIA, "NVIDIA"}, {0x1002, "AMD"}, {0x8086, "Intel"}};

static const char *vendor_name(unsigned id)
{
    for (size_t i = 0; i < COUNT_OF(vendors); i++)
        if (vendors[i].id == id)
            return vendors[i].name;
    return NULL;
}

/* Users know NVIDIA's driver by the last five digits: 31.0.15.3623 is 536.23. */
static const char *version_of(const struct adapter *adapter)
{
    const char *version = text_or(adapter->driver_version, "unknown");
    const char *last = strrchr(version, '.');
    if (!text_starts_with(adapter->driver_provider, "NVIDIA") || !last || last == version)
        return version;
    unsigned long digits = strtoul(last + 1, NULL, 10);
    return text_format("%c%02lu.%02lu (%s)", last[-1], digits / 100, digits % 100, version);
}

static const char *advise(const struct adapter *adapter, const char *vendor)
{
    enum { DISABLED = 22 };
    if (adapter->problem == DISABLED)
        return "It is disabled. Enable it in Device Manager.";
    if (adapter->problem)
        return text_format("Device Manager shows code %u for it. Restart Windows. If the code "
                           "stays, install %s's driver again.",
                           adapter->problem, vendor);
    if (!adapter->driver_provider || text_starts_with(adapter->driver_provider, "Microsoft"))
        return text_format("It has only Windows' basic driver. Install the one from %s.", vendor);
    return text_format("Install %s's own package of the driver again. One from Windows Update may "
                       "lack the OpenCL part.",
                       vendor);
}

static void probe_adapter(const struct adapter *adapter, const char *place, struct result *result,
                          struct error *error)
{
    const char *vendor = vendor_name(adapter->vendor);
    const char *driver = version_of(adapter);
    fact_list *facts = &result->environment;
    fact_add_text(facts, text_format("gpu.%s", place), text_or(adapter->name, vendor), error);
    fact_add_text(facts, text_format("gpu.%s.pci_id", place),
                  text_format("%04x:%04x", adapter->vendor, adapter->model), error);
    fact_add_text(facts, text_format("gpu.%s.driver", place), driver, error);
    if (adapter->driver_date)
        fact_add_text(facts, text_format("gpu.%s.driver_date", place), adapter->driver_date, error);
    gpus_check_listed(text_format("%#06x", adapter->vendor),
                      text_format("The %s GPU \"%s\" (display driver: %s)", vendor,
                                  text_or(adapter->name, place), driver),
                      advise(adapter, vendor), result, error);
    result->has_cuda |= adapter->vendor == NVIDIA && !adapter->problem &&
                        text_starts_with(adapter->driver_provider, "NVIDIA");
}

void gpus_probe(const char *root, struct result *result, struct error *error)
{
    (void)root;
    adapter_list adapters = {0};
    size_t count = 0;
    adapters_find_displays(&adapters, error);
    LIST_EACH (adapter, &adapters)
        if (vendor_name(adapter->vendor))
            probe_adapter(adapter, text_or(adapter->pci_address, text_format("%zu", count++)),
                          result, error);
    free(adapters.items);
    LIST_EACH (device, &result->devices)
        result->has_cuda |= text_starts_with(device->id, "nvidia-gpu");
}

/* It asks about a folder of Linux's. */
const char *gpus_pci_id(const char *folder)
{
    (void)folder;
    return NULL;
}

/* Windows installs a driver's parts together, and each adapter names its own library. */
void gpus_check_nvidia_versions(const char *root, const char *library, struct result *result,
                                struct error *error)
{
    (void)root, (void)library, (void)result, (void)error;
}
