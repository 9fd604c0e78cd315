/* An adapter is a display adapter that is present, or a software component that its driver has
 * installed. The registry also has those that were taken out long ago. Strings belong to the
 * innermost text scope. */
#pragma once

#include "base/list.h"

/* NULL for what Windows does not say. */
struct adapter {
    const char *name, *pci_address;
    unsigned vendor, model; /* 0 for one that is not on the PCI bus */
    unsigned problem;       /* the code that Device Manager shows, or 0 */
    const char *driver_provider, *driver_version, *driver_date, *opencl_library;
};

typedef LIST(struct adapter) adapter_list;

/* These only set the error on failure. */
void adapters_find_displays(adapter_list *adapters, struct error *error);
void adapters_find_components(adapter_list *adapters, struct error *error);
