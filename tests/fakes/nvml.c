/* NVML for one GPU of 8 GiB, with the neighbour that FAULT describes. A test links it into a folder
 * as libnvidia-ml.so.1.
 *
 *   neighbour=ID    the process that is listed
 *   busy=PERCENT    how busy the neighbour keeps the GPU
 *   by-process      the GPU says which process is busy
 *   lag=COUNT       so many readings still show the work of a process that has ended
 *   watts=WATTS     what it takes, on a counter that moves every 0.1 s; without this it has none
 *   hot             it is at 91 C and half of its top clock, and says that heat is why
 *   several         it lists four: the first is refused, and the third gives no memory figure
 *   total=MIB       another size of its memory
 *   free=MIB        what the neighbour leaves of the memory
 *   free-later=MIB  the same, from the second reading on */
#include "probes/counters/nvml.h"
#include "tests/fakes/fault.h"

#include <time.h>

enum { NOT_SUPPORTED = 3, NO_PERMISSION = 4, NOT_FOUND = 6, ENDED_PROCESS = 99999 };

static const unsigned long long MIB = 1 << 20;

static unsigned long long total_bytes(void)
{
    return (fault("total") ? (unsigned long long)fault("total") : 8192) * MIB;
}

#define ANSWERS(name, status)                                                                      \
    int nvml##name(void)                                                                           \
    {                                                                                              \
        return status;                                                                             \
    }

ANSWERS(Init_v2, 0)

static char several[4];

int nvmlDeviceGetCount_v2(unsigned *count)
{
    *count = fault("several") ? sizeof several : 0;
    return 0;
}

int nvmlDeviceGetHandleByIndex_v2(unsigned index, void **device)
{
    *device = &several[index];
    return index == 0 ? NO_PERMISSION : 0;
}

int nvmlDeviceGetMemoryInfo(void *device, unsigned long long total_free_used[3])
{
    total_free_used[0] = total_bytes();
    total_free_used[2] = 100 * MIB;
    return device == &several[1] || device == &several[3] ? 0 : NOT_SUPPORTED;
}

#define READS_WHEN_HOT(name, reading)                                                              \
    int nvml##name(void *device, int sensor, unsigned *value)                                      \
    {                                                                                              \
        (void)device, (void)sensor;                                                                \
        *value = reading;                                                                          \
        return fault("hot") ? 0 : NOT_SUPPORTED;                                                   \
    }

READS_WHEN_HOT(DeviceGetClockInfo, 1000)
READS_WHEN_HOT(DeviceGetMaxClockInfo, 2000)
READS_WHEN_HOT(DeviceGetTemperature, 91)

/* Only under its new name, as in a driver that has dropped the deprecated one. */
int nvmlDeviceGetCurrentClocksEventReasons(void *device, unsigned long long *reasons)
{
    (void)device;
    *reasons = 0x20;
    return fault("hot") ? 0 : NOT_SUPPORTED;
}

int nvmlDeviceGetPowerUsage(void *device, unsigned *milliwatts)
{
    (void)device;
    *milliwatts = (unsigned)(1000 * fault("watts"));
    return fault("watts") ? 0 : NOT_SUPPORTED;
}

const char *nvmlErrorString(void)
{
    return "Not Found";
}

int nvmlDeviceGetHandleByPciBusId_v2(const char *address, void **device)
{
    static char gpu;
    *device = &gpu;
    return strcmp(address, "00ff:07:00.0") == 0 ? 0 : NOT_FOUND;
}

int nvmlDeviceGetPciInfo_v3(void *device, struct nvml_pci *pci)
{
    (void)device;
    pci->device_and_vendor = 0x233010DE;
    return 0;
}

int nvmlDeviceGetUtilizationRates(void *device, unsigned percents[2])
{
    (void)device;
    static unsigned readings;
    readings++;
    percents[0] = readings <= fault("lag") ? 100 : (unsigned)fault("busy");
    return 0;
}

int nvmlDeviceGetMemoryInfo_v2(void *device, struct nvml_memory *memory)
{
    (void)device;
    static unsigned readings;
    readings++;
    double free_mib = readings > 1 && fault("free-later") ? fault("free-later") : fault("free");
    memory->total = total_bytes();
    memory->free = free_mib ? (unsigned long long)free_mib * MIB : memory->total;
    memory->used = memory->total - memory->free;
    return 0;
}

int nvmlDeviceGetComputeRunningProcesses_v3(void *device, unsigned *count,
                                            struct nvml_process *processes)
{
    (void)device;
    processes[0] = (struct nvml_process){.id = (unsigned)fault("neighbour")};
    *count = fault("neighbour") ? 1 : 0;
    return 0;
}

int nvmlDeviceGetProcessUtilization(void *device, struct nvml_process_load *loads, unsigned *count)
{
    (void)device;
    loads[0] = (struct nvml_process_load){.id = ENDED_PROCESS, .busy_percent = 40};
    loads[1] = (struct nvml_process_load){.id = (unsigned)fault("neighbour"),
                                          .busy_percent = (unsigned)fault("busy")};
    *count = 2;
    return fault("by-process") ? 0 : NOT_SUPPORTED;
}

int nvmlDeviceGetTotalEnergyConsumption(void *device, unsigned long long *millijoules)
{
    (void)device;
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    long long tenths = 10LL * now.tv_sec + now.tv_nsec / 100000000;
    *millijoules = (unsigned long long)(100 * fault("watts") * (double)tenths);
    return fault("watts") ? 0 : NOT_SUPPORTED;
}
