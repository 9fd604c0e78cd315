/* A CUDA driver with one device that computes nothing. FAULT makes it leak. */
#include "tests/fakes/fault.h"

#include <stdio.h>

#define SUCCEEDS(name)                                                                             \
    int name(void)                                                                                 \
    {                                                                                              \
        return 0;                                                                                  \
    }

SUCCEEDS(cuInit)
SUCCEEDS(cuGetErrorName)
SUCCEEDS(cuDeviceGet)
SUCCEEDS(cuDeviceGetName)
SUCCEEDS(cuDeviceGetPCIBusId)
SUCCEEDS(cuDevicePrimaryCtxRetain)
SUCCEEDS(cuCtxSetCurrent)
SUCCEEDS(cuCtxSynchronize)
SUCCEEDS(cuMemAlloc_v2)
SUCCEEDS(cuMemcpyHtoD_v2)
SUCCEEDS(cuMemFree_v2)

int cuLaunchKernel(void)
{
    leak_block(fault("leak-launch"));
    return 0;
}
