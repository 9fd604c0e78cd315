#include "bench/leak/gauges.h"

#include "base/text.h"
#include "bench/worker/trial.h"
#include "probes/counters/drm.h"
#include "probes/counters/process.h"
#include "probes/host/sysfile.h"

#include <math.h>
#include <sys/resource.h>

enum { HEAP, VALGRIND, RESIDENT, TRIMMED, MAPPED, MAPPINGS, DESCRIPTORS, THREADS };

static double read_process(const struct instruments *instruments, int which)
{
    static double (*const readers[])(void) = {
        [HEAP] = process_heap_bytes,         [VALGRIND] = process_valgrind_bytes,
        [RESIDENT] = process_resident_bytes, [TRIMMED] = process_trimmed_bytes,
        [MAPPED] = process_mapped_bytes,     [MAPPINGS] = process_mappings,
        [DESCRIPTORS] = process_descriptors, [THREADS] = process_threads};
    (void)instruments;
    return readers[which]();
}

static double read_blocks(const struct instruments *instruments, int which)
{
    (void)which;
    return instruments->ledger ? (double)instruments->ledger->blocks : (double)NAN;
}

/* A ledger that has seen no context is not among the loader's layers. */
static double read_objects(const struct instruments *instruments, int which)
{
    const struct ledger *ledger = instruments->ledger;
    return ledger && ledger->made[LEDGER_CONTEXT] ? (double)ledger->held[which] : (double)NAN;
}

static double read_device(const struct instruments *instruments, int which)
{
    (void)which;
    if (instruments->device_source == FROM_WHOLE_DEVICE)
        return gpu_meter_read(&instruments->meter).used_bytes;
    return instruments->device_source == FROM_DRM ? drm_own_bytes("")
                                                  : gpu_meter_own_bytes(&instruments->meter);
}

static double soft_limit(int resource)
{
    struct rlimit limit = {RLIM_INFINITY, RLIM_INFINITY};
    getrlimit((__rlimit_resource_t)resource, &limit);
    return limit.rlim_cur == RLIM_INFINITY ? (double)INFINITY : (double)limit.rlim_cur;
}

static struct memory_room host_room(const struct instruments *instruments)
{
    (void)instruments;
    return memory_room("");
}

static struct memory_room address_room(const struct instruments *instruments)
{
    (void)instruments;
    double limit = soft_limit(RLIMIT_AS);
    return (struct memory_room){fmin(limit, 0x1p47) - process_address_space_bytes(),
                                isinf(limit) ? "the address space" : "ulimit -v"};
}

static struct memory_room mapping_room(const struct instruments *instruments)
{
    (void)instruments;
    return (struct memory_room){sysfile_number("/proc/sys/vm/max_map_count") - process_mappings(),
                                "vm.max_map_count"};
}

static struct memory_room descriptor_room(const struct instruments *instruments)
{
    (void)instruments;
    return (struct memory_room){soft_limit(RLIMIT_NOFILE) - process_descriptors(), "ulimit -n"};
}

static struct memory_room thread_room(const struct instruments *instruments)
{
    (void)instruments;
    double most = fmin(fmin(soft_limit(RLIMIT_NPROC), sysfile_number("/sys/fs/cgroup/pids.max")),
                       fmin(sysfile_number("/proc/sys/kernel/threads-max"),
                            sysfile_number("/proc/sys/kernel/pid_max")));
    return (struct memory_room){most - process_threads(), "the limit on threads"};
}

static struct memory_room device_room(const struct instruments *instruments)
{
    struct gpu_reading reading = gpu_meter_read(&instruments->meter);
    return (struct memory_room){reading.total_bytes - reading.used_bytes, "the device's memory"};
}

enum { PAGES = GAUGE_NATIVE | GAUGE_PAGED, SOME_PAGES = 64 << 10 };

#define OBJECTS(name, type)                                                                        \
    {                                                                                              \
        OPENCL_RESOURCE name, "references", read_objects, type, GAUGE_NATIVE | GAUGE_OPENCL, 0.5,  \
            NULL                                                                                   \
    }

const struct gauge gauges[GAUGE_COUNT] = {
    {"heap", "bytes", read_process, HEAP, GAUGE_NATIVE, 128, host_room},
    {"blocks", "blocks", read_blocks, 0, GAUGE_NATIVE, 2, NULL},
    {"valgrind", "bytes", read_process, VALGRIND, GAUGE_VALGRIND, 128, NULL},
    {"device", "bytes", read_device, 0, PAGES | GAUGE_GPU, 1 << 20, device_room},
    {"descriptors", "descriptors", read_process, DESCRIPTORS, GAUGE_NATIVE, 0.5, descriptor_room},
    {"threads", "threads", read_process, THREADS, GAUGE_NATIVE, 0.5, thread_room},
    OBJECTS("context", LEDGER_CONTEXT),
    OBJECTS("queue", LEDGER_QUEUE),
    OBJECTS("program", LEDGER_PROGRAM),
    OBJECTS("kernel", LEDGER_KERNEL),
    OBJECTS("buffer", LEDGER_BUFFER),
    OBJECTS("event", LEDGER_EVENT),
    OBJECTS("sampler", LEDGER_SAMPLER),
    {"resident", "bytes", read_process, RESIDENT, PAGES | GAUGE_UNTRIMMED, SOME_PAGES, host_room},
    {"trimmed", "bytes", read_process, TRIMMED, PAGES | GAUGE_TRIMS, SOME_PAGES, host_room},
    {"mapped", "bytes", read_process, MAPPED, PAGES, SOME_PAGES, address_room},
    {"mappings", "mappings", read_process, MAPPINGS, PAGES, 2, mapping_room},
};

void instruments_open(struct instruments *instruments, const struct job *job)
{
    struct error no_meter = {0};
    *instruments = (struct instruments){.ledger = ledger_find()};
    if (!job->on_gpu)
        return;
    if (!trial_open_gpu_meter(job, &instruments->meter, &no_meter))
        instruments->no_meter = text_copy(no_meter.message);
    while (instruments->device_source < FROM_WHOLE_DEVICE && isnan(read_device(instruments, 0)))
        instruments->device_source++;
}

bool gauge_applies(const struct gauge *gauge, const struct job *job)
{
    bool on_opencl = !case_is_on_cpu(&job->spec) && !text_equal(job->spec.device, CUDA_DEVICE);
    return gauge->use & (process_is_under_valgrind() ? GAUGE_VALGRIND : GAUGE_NATIVE) &&
           (on_opencl || !(gauge->use & GAUGE_OPENCL)) &&
           (job->on_gpu || !(gauge->use & GAUGE_GPU));
}

const char *gauge_why_unread(const struct gauge *gauge, const struct instruments *instruments)
{
    if (gauge->use & GAUGE_OPENCL)
        return "the engine's OpenCL loader takes no layers";
    return text_or(gauge->use & GAUGE_GPU ? instruments->no_meter : NULL,
                   "its counter cannot be read here");
}
