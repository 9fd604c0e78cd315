#include "probes/opencl/enumerate.h"

#include "reports/result/schema.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_PLATFORMS = 64, MAX_DEVICES = 256, FAMILY_SIZE = 24 };

/* An id names the driver's family, never its version or the device's name: updates change those.
 * For other platforms the first word of the name serves. */
static const struct {
    const char *words, *family;
} families[] = {
    {"Portable Computing Language", "pocl"},
    {"FPGA Emulation", "intelfpga"},
};

static void name_family(cl_platform_id platform, char family[FAMILY_SIZE])
{
    char name[1024] = "";
    cl.GetPlatformInfo(platform, CL_PLATFORM_NAME, sizeof name - 1, name, NULL);
    const char *source = isalnum((unsigned char)name[0]) ? name : "opencl";
    for (size_t i = 0; i < COUNT_OF(families); i++)
        if (strstr(name, families[i].words))
            source = families[i].family;
    size_t length = 0;
    for (; length < FAMILY_SIZE - 1 && isalnum((unsigned char)source[length]); length++)
        family[length] = (char)tolower((unsigned char)source[length]);
    family[length] = '\0';
}

static enum device_type type_of(cl_device_id device)
{
    /* CPU comes first, so that a simulator that claims every type is never taken for a GPU. */
    static const struct {
        cl_device_type bit;
        enum device_type type;
    } types[] = {{CL_DEVICE_TYPE_CPU, DEVICE_CPU},
                 {CL_DEVICE_TYPE_GPU, DEVICE_GPU},
                 {CL_DEVICE_TYPE_ACCELERATOR, DEVICE_ACCELERATOR}};
    cl_device_type type = 0;
    cl.GetDeviceInfo(device, CL_DEVICE_TYPE, sizeof type, &type, NULL);
    for (size_t i = 0; i < COUNT_OF(types); i++)
        if (type & types[i].bit)
            return types[i].type;
    return DEVICE_OTHER;
}

static bool add_device(struct opencl_inventory *inventory, cl_platform_id platform,
                       cl_device_id handle, struct error *error)
{
    struct opencl_device device = {.type = type_of(handle), .platform = platform, .device = handle};
    char family[FAMILY_SIZE];
    name_family(platform, family);
    size_t length = (size_t)snprintf(device.id, sizeof device.id, "%s-%s", family,
                                     device_type_names[device.type]);
    unsigned same_kind = 0;
    LIST_EACH (other, &inventory->devices)
        same_kind += strncmp(other->id, device.id, length) == 0;
    snprintf(device.id + length, sizeof device.id - length, "%u", same_kind);
    struct opencl_device *added = LIST_ADD(&inventory->devices, error);
    if (added)
        *added = device;
    return added != NULL;
}

static bool add_platform(struct opencl_inventory *inventory, cl_platform_id platform,
                         struct error *error)
{
    cl_platform_id *added = list_add(&inventory->platforms, sizeof(cl_platform_id), error);
    if (!added)
        return false;
    *added = platform;
    cl_device_id devices[MAX_DEVICES];
    cl_uint count = 0;
    /* A platform that cannot list its devices must not hide the other platforms. */
    if (cl.GetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, MAX_DEVICES, devices, &count) != CL_SUCCESS)
        return true;
    for (cl_uint i = 0; i < MIN_OF(count, MAX_DEVICES); i++)
        if (!add_device(inventory, platform, devices[i], error))
            return false;
    return true;
}

bool opencl_enumerate(struct opencl_inventory *inventory, struct error *error)
{
    cl_platform_id platforms[MAX_PLATFORMS];
    cl_uint count = 0;
    cl_int status = cl.GetPlatformIDs(MAX_PLATFORMS, platforms, &count);
    if (status == CL_PLATFORM_NOT_FOUND_KHR)
        return true;
    bool ok = opencl_check(status, "clGetPlatformIDs", error);
    for (cl_uint i = 0; ok && i < MIN_OF(count, MAX_PLATFORMS); i++)
        ok = add_platform(inventory, platforms[i], error);
    return ok;
}

void opencl_inventory_free(struct opencl_inventory *inventory)
{
    free(inventory->platforms.items);
    free(inventory->devices.items);
    *inventory = (struct opencl_inventory){0};
}

bool opencl_find_device(const char *id, struct opencl_device *found, struct error *error)
{
    struct opencl_inventory inventory = {0};
    *found = (struct opencl_device){0};
    if (opencl_load(error) && opencl_enumerate(&inventory, error))
        LIST_EACH (device, &inventory.devices)
            if (strcmp(device->id, id) == 0)
                *found = *device;
    opencl_inventory_free(&inventory);
    return found->device || FAIL(error, ERROR_FAILED, "the OpenCL device %s is not listed", id);
}
