/* The GPU memory that the kernel's DRM drivers (amdgpu, i915, xe and others) count to a process. */
#pragma once

/* NaN if this process has no DRM client that says. Allocates nothing. */
double drm_own_bytes(const char *root);
