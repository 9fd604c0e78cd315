/* An inventory lists the platforms and the devices that the OpenCL loader offers. Each device gets
 * an id such as `nvidia-gpu0`. */
#pragma once

#include "base/list.h"
#include "probes/opencl/loader.h"
#include "reports/result/result.h"

enum { OPENCL_ID_SIZE = 48 };

struct opencl_device {
    char id[OPENCL_ID_SIZE];
    enum device_type type;
    cl_platform_id platform;
    cl_device_id device;
};

struct opencl_inventory {
    LIST(cl_platform_id) platforms;
    LIST(struct opencl_device) devices;
};

/* No platform at all is an empty inventory, not an error. The loader must be open. */
bool opencl_enumerate(struct opencl_inventory *inventory, struct error *error);
void opencl_inventory_free(struct opencl_inventory *inventory);

/* Opens the loader and looks for one device. */
bool opencl_find_device(const char *id, struct opencl_device *found, struct error *error);
