/* Enough of libcuda.so.1 for a plug-in to be given a GPU. As in the real one, a context is current
 * only on the threads that have set it, and other threads' calls fail. */
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>

enum { SUCCESS = 0, INVALID_CONTEXT = 201 };

static char primary_context;
static _Thread_local void *current;

static int needs_context(void)
{
    return current == &primary_context ? SUCCESS : INVALID_CONTEXT;
}

int cuInit(unsigned flags)
{
    return flags != 0;
}

int cuGetErrorName(int status, const char **name)
{
    *name = status == INVALID_CONTEXT ? "CUDA_ERROR_INVALID_CONTEXT" : NULL;
    return SUCCESS;
}

int cuDeviceGet(int *device, int number)
{
    *device = number;
    return SUCCESS;
}

int cuDeviceGetName(char *name, int size, int device)
{
    snprintf(name, (size_t)size, "Made-up GPU %d", device);
    return SUCCESS;
}

int cuDeviceGetPCIBusId(char *address, int size, int device)
{
    snprintf(address, (size_t)size, "00FF:%02X:00.0", 7 + device);
    return SUCCESS;
}

int cuDevicePrimaryCtxRetain(void **context, int device)
{
    *context = &primary_context + device;
    return SUCCESS;
}

int cuCtxSetCurrent(void *context)
{
    current = context;
    return SUCCESS;
}

int cuCtxSynchronize(void)
{
    return needs_context();
}

int cuMemGetInfo_v2(size_t *free_bytes, size_t *total_bytes)
{
    *free_bytes = *total_bytes = (size_t)1 << 30;
    return needs_context();
}

int cuMemAlloc_v2(uint64_t *address, size_t bytes)
{
    *address = bytes;
    return needs_context();
}

int cuMemcpyHtoD_v2(uint64_t to, const void *from, size_t bytes)
{
    return to && from && bytes ? needs_context() : 1;
}

int cuMemFree_v2(uint64_t address)
{
    return address ? needs_context() : 1;
}
