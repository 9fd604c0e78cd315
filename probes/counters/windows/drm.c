#include "probes/counters/drm.h"

#include <math.h>

/* DRM is a part of Linux. */
double drm_own_bytes(const char *root, const char *pci_address)
{
    (void)root, (void)pci_address;
    return NAN;
}
