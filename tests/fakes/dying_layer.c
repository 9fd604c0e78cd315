/* An OpenCL loader layer whose driver dies of its surroundings as it makes a context: of a file
 * named "spoiled" in its kernel cache, or of a lack of memory if FAULT lists "no-memory". */
#define CL_TARGET_OPENCL_VERSION 300
#include "tests/fakes/fault.h"

#include <CL/cl_layer.h>
#include <limits.h>
#include <stdio.h>
#include <unistd.h>

static const cl_icd_dispatch *driver;

static void die(const char *last_words)
{
    fprintf(stderr, "%s\n", last_words);
    abort();
}

static cl_context create_context(const cl_context_properties *properties, cl_uint count,
                                 const cl_device_id *devices,
                                 void (*notify)(const char *, const void *, size_t, void *),
                                 void *user_data, cl_int *status)
{
    const char *cache = getenv("POCL_CACHE_DIR");
    char mark[PATH_MAX];
    snprintf(mark, sizeof mark, "%s/spoiled", cache ? cache : ".");
    if (access(mark, F_OK) == 0)
        die("error: a cached kernel is damaged\nnote: other errors may follow");
    if (fault("no-memory"))
        die("terminate called after throwing an instance of 'std::bad_alloc'");
    return driver->clCreateContext(properties, count, devices, notify, user_data, status);
}

cl_int clGetLayerInfo(cl_layer_info param_name, size_t param_value_size, void *param_value,
                      size_t *param_value_size_ret)
{
    if (param_name != CL_LAYER_API_VERSION)
        return CL_INVALID_VALUE;
    if (param_value && param_value_size >= sizeof(cl_layer_api_version))
        *(cl_layer_api_version *)param_value = CL_LAYER_API_VERSION_100;
    if (param_value_size_ret)
        *param_value_size_ret = sizeof(cl_layer_api_version);
    return CL_SUCCESS;
}

cl_int clInitLayer(cl_uint num_entries, const cl_icd_dispatch *target_dispatch,
                   cl_uint *num_entries_ret, const cl_icd_dispatch **layer_dispatch_ret)
{
    static const cl_icd_dispatch layer = {.clCreateContext = create_context};
    cl_uint entries = sizeof layer / sizeof(void *);
    driver = target_dispatch;
    *num_entries_ret = num_entries < entries ? num_entries : entries;
    *layer_dispatch_ret = &layer;
    return CL_SUCCESS;
}
