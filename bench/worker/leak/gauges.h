/* A gauge reads one resource. A looping worker reads every gauge between its cycles. */
#pragma once

#include "bench/protocol/job.h"
#include "bench/worker/common/ledger.h"
#include "probes/counters/gpu.h"
#include "probes/host/memory.h"

/* What the gauges read, beyond the process itself. */
struct instruments {
    struct ledger *ledger;
    const char *pci_address; /* of the GPU under test, if it says */
    struct gpu_meter meter;
    const char *no_meter; /* why there is none */
    enum { FROM_DRM, FROM_NVML_PROCESS, FROM_WHOLE_DEVICE } device_source;
};

enum gauge_use {
    GAUGE_NATIVE = 1, /* under Valgrind these would measure Valgrind itself */
    GAUGE_VALGRIND = 2,
    GAUGE_OPENCL = 4,
    GAUGE_GPU = 8,
    GAUGE_UNTRIMMED = 16, /* until trimming starts, which would hide what the allocator retains */
    GAUGE_TRIMS = 32,
    GAUGE_CHILDREN = 64, /* only for the user's function. It is slow to read on a busy machine. */
};

struct gauge {
    enum resource_id resource;
    unsigned use;

    /* It has one of these: a counter of the process, or one that needs the instruments. */
    double (*read_process)(void);
    double (*read_instrument)(const struct instruments *instruments, const struct gauge *gauge);
    enum ledger_object object; /* that a gauge of OpenCL counts */

    struct memory_room (*room)(void); /* may be NULL */
};

enum { GAUGE_COUNT = 12 + LEDGER_OBJECTS };

/* The most exact come first. */
extern const struct gauge gauges[GAUGE_COUNT];

/* Call it once the engine or the device is open. */
void instruments_open(struct instruments *instruments, const struct job *job);

double gauge_read(const struct gauge *gauge, const struct instruments *instruments);

/* How much more of its resource there is. NaN if it has no limit. */
struct memory_room gauge_room(const struct gauge *gauge, const struct instruments *instruments);

bool gauge_applies(const struct gauge *gauge, const struct job *job);
const char *gauge_why_unread(const struct gauge *gauge, const struct instruments *instruments);
