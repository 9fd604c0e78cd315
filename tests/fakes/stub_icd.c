/* The least that a loader takes for a driver, with one GPU. Tests copy it, and the copy's name says
 * how it misbehaves: crash, hang, clash (only beside PoCL), empty (no device), or shy (no platform
 * beside PoCL). */
#define CL_TARGET_OPENCL_VERSION 300
#include <CL/cl_icd.h>
#include <dlfcn.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static cl_icd_dispatch dispatch;
static struct {
    cl_icd_dispatch *dispatch;
} platform = {.dispatch = &dispatch}, device = {.dispatch = &dispatch};

static bool file_name_has(const char *word)
{
    Dl_info self;
    return dladdr(&dispatch, &self) && strstr(basename(self.dli_fname), word);
}

static bool is_beside_pocl(void)
{
    return dlopen("libpocl.so.2", RTLD_LAZY | RTLD_NOLOAD) != NULL;
}

static cl_int answer(const void *value, size_t size, size_t room, void *to, size_t *size_out)
{
    if (to && room < size)
        return CL_INVALID_VALUE;
    if (to)
        memcpy(to, value, size);
    if (size_out)
        *size_out = size;
    return CL_SUCCESS;
}

static cl_int platform_info(cl_platform_id which, cl_platform_info query, size_t room, void *to,
                            size_t *size)
{
    (void)which;
    const char *text = "Stub";
    if (query == CL_PLATFORM_EXTENSIONS)
        text = "cl_khr_icd";
    else if (query == CL_PLATFORM_VERSION)
        text = "OpenCL 1.2 stub";
    return answer(text, strlen(text) + 1, room, to, size);
}

static cl_int device_info(cl_device_id which, cl_device_info query, size_t room, void *to,
                          size_t *size)
{
    (void)which;
    if (query == CL_DEVICE_TYPE)
        return answer(&(cl_device_type){CL_DEVICE_TYPE_GPU}, sizeof(cl_device_type), room, to,
                      size);
    return query == CL_DEVICE_NAME ? answer("Stub GPU", sizeof "Stub GPU", room, to, size)
                                   : CL_INVALID_VALUE;
}

static cl_int device_ids(cl_platform_id which, cl_device_type type, cl_uint room,
                         cl_device_id *devices, cl_uint *count)
{
    (void)which;
    if (file_name_has("crash") || (file_name_has("clash") && is_beside_pocl()))
        abort();
    while (file_name_has("hang"))
        pause();
    if (file_name_has("empty") || !(type & CL_DEVICE_TYPE_GPU))
        return CL_DEVICE_NOT_FOUND;
    if (devices && room)
        devices[0] = (cl_device_id)&device;
    if (count)
        *count = 1;
    return CL_SUCCESS;
}

static cl_int platform_ids(cl_uint room, cl_platform_id *platforms, cl_uint *count)
{
    if (file_name_has("shy") && is_beside_pocl())
        return CL_PLATFORM_NOT_FOUND_KHR;
    dispatch.clGetPlatformInfo = platform_info;
    dispatch.clGetDeviceIDs = device_ids;
    dispatch.clGetDeviceInfo = device_info;
    if (platforms && room)
        platforms[0] = (cl_platform_id)&platform;
    if (count)
        *count = 1;
    return CL_SUCCESS;
}

/* A test renames this function in the file, to make a driver that loads only lazily. */
int never_called(void)
{
    return getpgrp();
}

void *clGetExtensionFunctionAddress(const char *func_name)
{
    if (strcmp(func_name, "clGetPlatformInfo") == 0)
        return (void *)platform_info;
    return strcmp(func_name, "clIcdGetPlatformIDsKHR") == 0 ? (void *)platform_ids : NULL;
}
