#include "bench/worker/leak/gauges.h"

#include "base/os/self.h"
#include "base/text.h"
#include "bench/engines/cuda.h"
#include "bench/worker/common/session.h"
#include "probes/counters/drm.h"
#include "probes/counters/process.h"
#include "probes/counters/room.h"
#include "probes/counters/tree.h"
#include "probes/opencl/icd.h"

#include <math.h>

static double read_blocks(const struct instruments *instruments, const struct gauge *gauge)
{
    (void)gauge;
    double blocks = process_heap_blocks();
    return isnan(blocks) && instruments->ledger ? (double)instruments->ledger->blocks : blocks;
}

/* A ledger that has seen no context is not among the loader's layers. */
static double read_objects(const struct instruments *instruments, const struct gauge *gauge)
{
    const struct ledger *ledger = instruments->ledger;
    return ledger && ledger->made[LEDGER_CONTEXT] ? (double)ledger->held[gauge->object]
                                                  : (double)NAN;
}

static double read_device(const struct instruments *instruments, const struct gauge *gauge)
{
    (void)gauge;
    if (instruments->device_source == FROM_WHOLE_DEVICE)
        return gpu_meter_read(&instruments->meter).used_bytes;
    return instruments->device_source == FROM_DRM ? drm_own_bytes("", instruments->pci_address)
                                                  : gpu_meter_own_bytes(&instruments->meter);
}

/* Those that have ended count until they are waited for. */
static double read_children(void)
{
    struct tree_meter children = {.root = self_id(), .leaves_out_root = true};
    return process_may_have_children() ? tree_read(&children, &(struct error){0}).processes : 0;
}

static double read_child_memory(void)
{
    struct tree_meter children = {.root = self_id(), .leaves_out_root = true};
    if (!process_may_have_children())
        return 0;
    return tree_read_memory(&children, &(struct error){0}).anonymous_bytes;
}

static struct memory_room host_room(void)
{
    return memory_room("");
}

static struct memory_room thread_room(void)
{
    return room_for_threads("");
}

/* clang-format off */
#define OBJECTS(id, type) \
    {.resource = (id), .use = GAUGE_NATIVE | GAUGE_OPENCL, \
     .read_instrument = read_objects, .object = (type)}

const struct gauge gauges[GAUGE_COUNT] = {
    {.resource = RESOURCE_HEAP, .use = GAUGE_NATIVE,
     .read_process = process_heap_bytes, .room = host_room},
    {.resource = RESOURCE_BLOCKS, .use = GAUGE_NATIVE, .read_instrument = read_blocks},
    {.resource = RESOURCE_VALGRIND, .use = GAUGE_VALGRIND, .read_process = process_valgrind_bytes},
    {.resource = RESOURCE_DEVICE, .use = GAUGE_NATIVE | GAUGE_GPU, .read_instrument = read_device},
    {.resource = RESOURCE_DESCRIPTORS, .use = GAUGE_NATIVE,
     .read_process = process_descriptors, .room = room_for_descriptors},
    {.resource = RESOURCE_THREADS, .use = GAUGE_NATIVE,
     .read_process = process_threads, .room = thread_room},
    OBJECTS(RESOURCE_CONTEXTS, LEDGER_CONTEXT),
    OBJECTS(RESOURCE_QUEUES, LEDGER_QUEUE),
    OBJECTS(RESOURCE_PROGRAMS, LEDGER_PROGRAM),
    OBJECTS(RESOURCE_KERNELS, LEDGER_KERNEL),
    OBJECTS(RESOURCE_BUFFERS, LEDGER_BUFFER),
    OBJECTS(RESOURCE_EVENTS, LEDGER_EVENT),
    OBJECTS(RESOURCE_SAMPLERS, LEDGER_SAMPLER),
    {.resource = RESOURCE_RESIDENT, .use = GAUGE_NATIVE | GAUGE_UNTRIMMED,
     .read_process = process_resident_bytes, .room = host_room},
    {.resource = RESOURCE_TRIMMED, .use = GAUGE_NATIVE | GAUGE_TRIMS,
     .read_process = process_trimmed_bytes, .room = host_room},
    {.resource = RESOURCE_MAPPED, .use = GAUGE_NATIVE,
     .read_process = process_mapped_bytes, .room = room_for_address_space},
    {.resource = RESOURCE_MAPPINGS, .use = GAUGE_NATIVE,
     .read_process = process_mappings, .room = room_for_mappings},
    {.resource = RESOURCE_CHILDREN, .use = GAUGE_NATIVE | GAUGE_CHILDREN,
     .read_process = read_children, .room = thread_room},
    {.resource = RESOURCE_CHILD_MEMORY, .use = GAUGE_NATIVE | GAUGE_CHILDREN,
     .read_process = read_child_memory, .room = host_room},
};
/* clang-format on */

double gauge_read(const struct gauge *gauge, const struct instruments *instruments)
{
    return gauge->read_process ? gauge->read_process() : gauge->read_instrument(instruments, gauge);
}

struct memory_room gauge_room(const struct gauge *gauge, const struct instruments *instruments)
{
    if (!(gauge->use & GAUGE_GPU))
        return gauge->room ? gauge->room() : (struct memory_room){.bytes = NAN};
    struct gpu_reading reading = gpu_meter_read(&instruments->meter);
    return (struct memory_room){.bytes = reading.total_bytes - reading.used_bytes,
                                .limit = "the device's memory"};
}

void instruments_open(struct instruments *instruments, const struct job *job)
{
    struct error no_meter = {0};
    *instruments = (struct instruments){.ledger = ledger_find()};
    if (!job->on_gpu)
        return;
    instruments->pci_address = job->pci_address;
    if (text_equal(job->spec.device, CUDA_DEVICE)) /* "?" is the address of no DRM client */
        instruments->pci_address = text_or(cuda_pci_address(&(struct error){0}), "?");
    if (!session_open_gpu_meter(job, &instruments->meter, &no_meter))
        instruments->no_meter = text_copy(no_meter.message);
    while (instruments->device_source < FROM_WHOLE_DEVICE && isnan(read_device(instruments, NULL)))
        instruments->device_source++;
}

bool gauge_applies(const struct gauge *gauge, const struct job *job)
{
    /* Each live thread has its stack and its buffers, which is no leak. */
    if (job->loop.id == LOOP_LIVE_THREADS)
        return gauge->resource == RESOURCE_THREADS;
    bool on_opencl = !case_is_on_cpu(&job->spec) && !text_equal(job->spec.device, CUDA_DEVICE);
    return gauge->use & (process_is_under_valgrind() ? GAUGE_VALGRIND : GAUGE_NATIVE) &&
           (on_opencl || !(gauge->use & GAUGE_OPENCL)) &&
           (job->spec.call_name || !(gauge->use & GAUGE_CHILDREN)) &&
           (job->on_gpu || !(gauge->use & GAUGE_GPU));
}

const char *gauge_why_unread(const struct gauge *gauge, const struct instruments *instruments)
{
    if (gauge->use & GAUGE_OPENCL)
        return text_or(icd_why_variables_are_ignored(),
                       "the engine's OpenCL loader takes no layers");
    return text_or(gauge->use & GAUGE_GPU ? instruments->no_meter : NULL,
                   "its counter cannot be read here");
}
