/* The GPU memory that the kernel's DRM drivers (amdgpu, i915, xe and others) count to a process. */
#pragma once

/* Of the GPU at that PCI address, such as 0000:03:00.0. With NULL it is of the only GPU that this
 * process has open. NaN if it has no such DRM client that says. Allocates nothing. */
double drm_own_bytes(const char *root, const char *pci_address);
