/* Windows' loader always loads every registered driver. To try some of them alone, a worker loads
 * just those, and passes each call on as a loader does. */
#include "base/os/file.h"
#include "base/os/library.h"
#include "base/os/windows/win32.h"
#include "probes/opencl/icd.h"
#include "probes/opencl/loader.h"

#include <CL/cl_icd.h>
#include <stdlib.h>

#define FOLDER_VARIABLE "TREEPROBE_OPENCL_DRIVERS"

static cl_platform_id platforms[64];
static cl_uint platform_count;

void icd_use_folder(struct environment *environment, const char *folder, struct error *error)
{
    environment_set(environment, FOLDER_VARIABLE, folder, error);
}

static void add_driver(const char *library)
{
    static const struct symbol entry = {.name = "clGetExtensionFunctionAddress"};
    void *(*find)(const char *name) = NULL;
    __typeof__(clGetPlatformIDs) *list = NULL;
    if (library_open(library, &entry, 1, &find, &(struct error){0}))
        *(void **)&list = find("clIcdGetPlatformIDsKHR");
    cl_uint room = (cl_uint)COUNT_OF(platforms) - platform_count;
    cl_uint count = 0;
    if (list && list(0, NULL, &count) == CL_SUCCESS && count > 0 && count <= room &&
        list(count, platforms + platform_count, NULL) == CL_SUCCESS)
        platform_count += count;
}

static cl_int list_platforms(cl_uint room, cl_platform_id *listed, cl_uint *count)
{
    for (cl_uint i = 0; listed && i < MIN_OF(room, platform_count); i++)
        listed[i] = platforms[i];
    if (count)
        *count = platform_count;
    return platform_count ? CL_SUCCESS : CL_PLATFORM_NOT_FOUND_KHR;
}

/* Every object of OpenCL starts with its driver's table of functions. */
static cl_context create_context(const cl_context_properties *properties, cl_uint count,
                                 const cl_device_id *devices,
                                 void (*notify)(const char *, const void *, size_t, void *),
                                 void *context, cl_int *status)
{
    const cl_icd_dispatch *driver = *(const cl_icd_dispatch *const *)(const void *)devices[0];
    return driver->clCreateContext(properties, count, devices, notify, context, status);
}

/* All other calls have an object as their first argument, which is in rcx. A jump leaves the rest
 * as they are, whatever their types. */
#define FORWARD(name)                                                                              \
    __attribute__((naked)) static void forward_##name(void)                                        \
    {                                                                                              \
        __asm__(                                                                                   \
            "mov (%%rcx), %%rax\n jmp *%c0(%%rax)" ::"i"(offsetof(cl_icd_dispatch, cl##name)));    \
    }
OPENCL_FUNCTIONS(FORWARD)

static void add_drivers_of(const char *folder)
{
    text_list files = {0};
    folder_list(folder, "*.icd", &files, &(struct error){0});
    LIST_EACH (file, &files) {
        struct buffer contents = {0};
        file_contents(*file, &contents, &(struct error){0});
        const char *lines = text_or(buffer_finish(&contents), "");
        add_driver(text_split(&lines, '\n'));
    }
    free(files.items);
}

void icd_bypass_loader(struct opencl_api *api)
{
    const wchar_t *folder = _wgetenv(L"" FOLDER_VARIABLE);
    if (!folder)
        return;
    add_drivers_of(path_of_wide(folder));
#define USE(name) api->name = (__typeof__(api->name))forward_##name;
    OPENCL_FUNCTIONS(USE)
    api->GetPlatformIDs = list_platforms;
    api->CreateContext = create_context;
}
