/* CUDA's driver library, opened at run time. treeprobe uses just enough of it to hand a library its
 * table in device memory. */
#pragma once

#include "base/error.h"

#include <stdint.h>

/* Makes the first visible GPU current. Gives its name and PCI address. */
bool cuda_open(const char **name, const char **pci_address, struct error *error);

/* The copy's address, or 0 with the error set. */
uint64_t cuda_upload(const void *from, size_t bytes, struct error *error);
void cuda_free(uint64_t address);
bool cuda_finish(struct error *error);
