/* CUDA's driver library, opened at run time. treeprobe uses just enough of it to hand a library its
 * table in device memory. */
#pragma once

#include "base/error.h"

#include <stdint.h>

/* Of the first visible GPU, or NULL with the error set. It makes no context on the GPU. */
const char *cuda_pci_address(struct error *error);

/* Makes that GPU current, and gives its name. */
bool cuda_open(const char **name, struct error *error);

/* A context is current only on the threads that ask for it. This gives the calling thread the one
 * that `cuda_open` made, and does nothing if there is none. */
bool cuda_enter_thread(struct error *error);

/* Of the GPU that is open. */
bool cuda_free_bytes(double *bytes, struct error *error);

/* The copy's address, or 0 with the error set. */
uint64_t cuda_upload(const void *from, size_t bytes, struct error *error);
void cuda_free(uint64_t address);
bool cuda_finish(struct error *error);
