/* The property tables list what treeprobe asks of each platform and device. A row gives one query,
 * the type of its answer, and the key of the fact that the answer becomes. */
#pragma once

#include "probes/opencl/loader.h"

enum property_type {
    PROPERTY_TEXT,
    PROPERTY_NUMBER, /* cl_uint, cl_ulong or size_t: the answer's size tells which */
    PROPERTY_BOOL,
    PROPERTY_SIZES,   /* an array of size_t */
    PROPERTY_FLAGS,   /* bit i is called names[i] */
    PROPERTY_CHOICE,  /* value i is called names[i] */
    PROPERTY_HEX,     /* a number that reads better so */
    PROPERTY_VERSION, /* a packed cl_version */
    PROPERTY_NAMED_VERSIONS,
    PROPERTY_PARTITIONS,
    PROPERTY_PCI, /* domain, bus, device, function */
    PROPERTY_PCI_AMD,
};

struct property {
    cl_uint query;
    enum property_type type;
    const char *key;
    const char *unit;
    const char *needs;        /* an extension, or the OpenCL version that brought the query */
    const char *const *names; /* ends with NULL */
};

/* Each ends with a row that has no key. */
extern const struct property opencl_platform_properties[], opencl_device_properties[];
