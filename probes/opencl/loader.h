/* The ICD loader is the system's libOpenCL, which passes each call on to a driver. It is opened at
 * run time, so that treeprobe starts on a machine without one. Only workers may load it, because a
 * driver can crash or hang as it loads. */
#pragma once

#include "base/error.h"

#ifndef CL_TARGET_OPENCL_VERSION
#define CL_TARGET_OPENCL_VERSION 120
#endif
#include <CL/cl.h>
#include <CL/cl_ext.h>

/* clang-format off */
#define OPENCL_FUNCTIONS(X)                                                                        \
    X(GetPlatformIDs) X(GetPlatformInfo) X(GetDeviceIDs) X(GetDeviceInfo)                          \
    X(CreateContext) X(ReleaseContext) X(CreateCommandQueue) X(ReleaseCommandQueue)                \
    X(CreateProgramWithSource) X(BuildProgram) X(GetProgramBuildInfo) X(ReleaseProgram)            \
    X(GetProgramInfo)                                                                              \
    X(CreateKernel) X(SetKernelArg) X(GetKernelWorkGroupInfo) X(ReleaseKernel)                     \
    X(CreateBuffer) X(ReleaseMemObject) X(EnqueueWriteBuffer) X(EnqueueReadBuffer)                 \
    X(EnqueueCopyBuffer) X(EnqueueFillBuffer) X(EnqueueMapBuffer) X(EnqueueUnmapMemObject)         \
    X(EnqueueNDRangeKernel) X(GetEventProfilingInfo) X(ReleaseEvent) X(Flush) X(Finish)
/* clang-format on */

struct opencl_api {
#define DECLARE(name) __typeof__(cl##name) *(name);
    OPENCL_FUNCTIONS(DECLARE)
#undef DECLARE
};

/* `opencl_load` fills this in. It stays valid, because drivers cannot be unloaded safely. */
extern struct opencl_api cl;

bool opencl_load(struct error *error);
const char *opencl_loader_path(void);

const char *opencl_status_name(cl_int status);

/* Turns a status into an error that names the call. */
bool opencl_check(cl_int status, const char *call, struct error *error);

#define OPENCL_CALL(error, name, ...) opencl_check(cl.name(__VA_ARGS__), "cl" #name, error)
