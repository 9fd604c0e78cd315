#include "probes/opencl/loader.h"

#include "base/list.h"
#include "base/os/library.h"
#include "probes/opencl/icd.h"

struct opencl_api cl;
static void *loader;

bool opencl_load(struct error *error)
{
#define SYMBOL(name) {"cl" #name, offsetof(struct opencl_api, name), false},
    static const struct symbol symbols[] = {OPENCL_FUNCTIONS(SYMBOL)};
#undef SYMBOL
    if (loader)
        return true;
    loader = library_open(OPENCL_LOADER_FILE, symbols, COUNT_OF(symbols), &cl, error);
    if (loader)
        icd_bypass_loader(&cl);
    return loader != NULL;
}

const char *opencl_loader_path(void)
{
    return library_path(loader);
}

#define STATUS(code)                                                                               \
    {                                                                                              \
#code, code                                                                                \
    }

static const struct {
    const char *name;
    cl_int code;
} statuses[] = {
    STATUS(CL_DEVICE_NOT_FOUND),
    STATUS(CL_DEVICE_NOT_AVAILABLE),
    STATUS(CL_COMPILER_NOT_AVAILABLE),
    STATUS(CL_MEM_OBJECT_ALLOCATION_FAILURE),
    STATUS(CL_OUT_OF_RESOURCES),
    STATUS(CL_OUT_OF_HOST_MEMORY),
    STATUS(CL_PROFILING_INFO_NOT_AVAILABLE),
    STATUS(CL_BUILD_PROGRAM_FAILURE),
    STATUS(CL_MAP_FAILURE),
    STATUS(CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST),
    STATUS(CL_INVALID_VALUE),
    STATUS(CL_INVALID_PLATFORM),
    STATUS(CL_INVALID_DEVICE),
    STATUS(CL_INVALID_CONTEXT),
    STATUS(CL_INVALID_QUEUE_PROPERTIES),
    STATUS(CL_INVALID_COMMAND_QUEUE),
    STATUS(CL_INVALID_MEM_OBJECT),
    STATUS(CL_INVALID_BUILD_OPTIONS),
    STATUS(CL_INVALID_PROGRAM_EXECUTABLE),
    STATUS(CL_INVALID_KERNEL_NAME),
    STATUS(CL_INVALID_KERNEL),
    STATUS(CL_INVALID_ARG_INDEX),
    STATUS(CL_INVALID_ARG_VALUE),
    STATUS(CL_INVALID_ARG_SIZE),
    STATUS(CL_INVALID_KERNEL_ARGS),
    STATUS(CL_INVALID_WORK_GROUP_SIZE),
    STATUS(CL_INVALID_WORK_ITEM_SIZE),
    STATUS(CL_INVALID_EVENT),
    STATUS(CL_INVALID_OPERATION),
    STATUS(CL_INVALID_BUFFER_SIZE),
    STATUS(CL_INVALID_GLOBAL_WORK_SIZE),
    STATUS(CL_PLATFORM_NOT_FOUND_KHR),
};

const char *opencl_status_name(cl_int status)
{
    for (size_t i = 0; i < COUNT_OF(statuses); i++)
        if (statuses[i].code == status)
            return statuses[i].name;
    return "an unlisted error";
}

bool opencl_check(cl_int status, const char *call, struct error *error)
{
    return status == CL_SUCCESS || FAIL(error, ERROR_FAILED, "%s returned %s (%d)", call,
                                        opencl_status_name(status), status);
}
