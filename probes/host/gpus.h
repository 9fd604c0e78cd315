/* What the kernel knows of GPUs, held against what OpenCL lists. */
#pragma once

#include "reports/result/result.h"

/* Adds facts for each GPU on the PCI bus, and findings for those that no driver lists and for
 * device nodes that this user cannot open. It also notes whether there is CUDA. */
void gpus_probe(const char *root, struct result *result, struct error *error);

/* How many usable GPUs OpenCL lists of a vendor, such as "0x10de"; or of any, for NULL. Those
 * of Microsoft's OpenCLOn12 do not count. */
size_t gpus_count_listed(const struct result *result, const char *vendor_id);

/* If it lists none, this adds a finding about the GPU that is described, and gives false. */
bool gpus_check_listed(const char *vendor_id, const char *gpu, const char *advice,
                       struct result *result, struct error *error);

/* AMD's driver leaves the domain out of a GPU's address, and an MI300A's GPUs differ in nothing
 * else. This adds the fact pci_domain_amd from the kernel's list, whose order the driver keeps. */
void gpus_add_amd_domains(const char *root, device_list *devices, struct error *error);

/* Such as 10de:2330, from a device's folder in sysfs; or NULL. */
const char *gpus_pci_id(const char *folder);

/* A finding if NVIDIA's kernel module is of another version than the library at this real path. */
void gpus_check_nvidia_versions(const char *root, const char *library, struct result *result,
                                struct error *error);
