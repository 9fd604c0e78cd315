/* What the kernel knows of GPUs, held against what OpenCL lists. */
#pragma once

#include "reports/result/result.h"

/* Adds facts for each GPU on the PCI bus, and findings for those that no driver lists and for
 * device nodes that this user cannot open. It also notes whether there is CUDA. */
void gpus_probe(const char *root, struct result *result, struct error *error);

/* Such as 10de:2330, from a device's folder in sysfs; or NULL. */
const char *gpus_pci_id(const char *folder);

/* A finding if NVIDIA's kernel module is of another version than the library at this real path. */
void gpus_check_nvidia_versions(const char *root, const char *library, struct result *result,
                                struct error *error);
