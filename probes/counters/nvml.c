#include "probes/counters/nvml.h"

#include "base/list.h"
#include "base/os/library.h"

#include <string.h>

struct nvml nvml;

#define SYMBOL(name, is_optional)                                                                  \
    {                                                                                              \
        "nvml" #name, offsetof(struct nvml, name), is_optional                                     \
    }
static const struct symbol symbols[] = {
    SYMBOL(Init_v2, false),
    SYMBOL(ErrorString, false),
    SYMBOL(DeviceGetCount_v2, false),
    SYMBOL(DeviceGetHandleByIndex_v2, false),
    SYMBOL(DeviceGetHandleByPciBusId_v2, false),
    SYMBOL(DeviceGetUtilizationRates, false),
    SYMBOL(DeviceGetMemoryInfo, false),
    SYMBOL(DeviceGetClockInfo, false),
    SYMBOL(DeviceGetMaxClockInfo, false),
    SYMBOL(DeviceGetCurrentClocksEventReasons, true),
    SYMBOL(DeviceGetCurrentClocksThrottleReasons, true),
    SYMBOL(DeviceGetComputeRunningProcesses_v3, true),
    SYMBOL(DeviceGetGraphicsRunningProcesses_v3, true),
    SYMBOL(DeviceGetProcessUtilization, true),
    SYMBOL(DeviceGetMemoryInfo_v2, true),
    SYMBOL(DeviceGetTotalEnergyConsumption, true),
    SYMBOL(DeviceGetPciInfo_v3, true),
    SYMBOL(DeviceGetTemperature, true),
    SYMBOL(DeviceGetPowerUsage, true),
    SYMBOL(DeviceGetConfComputeMemSizeInfo, true),
    SYMBOL(DeviceGetRunningProcessDetailList, true),
};

bool nvml_load(struct error *error)
{
    struct error cause = {0};
    if (!library_open(NVML_FILE, symbols, COUNT_OF(symbols), &nvml, &cause))
        return FAIL(error, ERROR_UNAVAILABLE,
                    "there is no such amdgpu device, and NVML did not load: %s", cause.message);
    int status = nvml.Init_v2();
    return status == 0 || FAIL(error, ERROR_UNAVAILABLE, "NVML says: %s", nvml.ErrorString(status));
}

/* The first drivers with confidential computing added a field to each process, under the same
 * function's name. The next ones took it out again, and gave it a function of its own. */
size_t nvml_list_processes(nvml_process_lister *lister, void *device,
                           struct nvml_process processes[NVML_MOST_PROCESSES])
{
    struct longer_process {
        struct nvml_process process;
        unsigned long long protected_bytes;
    } filled[NVML_MOST_PROCESSES];
    bool are_longer =
        nvml.DeviceGetConfComputeMemSizeInfo && !nvml.DeviceGetRunningProcessDetailList;
    size_t step = are_longer ? sizeof *filled : sizeof *processes;
    unsigned count = NVML_MOST_PROCESSES;
    if (!lister || !device || lister(device, &count, (void *)filled) != 0)
        return 0;
    for (size_t i = 0; i < count; i++)
        memcpy(&processes[i], (const char *)filled + i * step, sizeof *processes);
    return count;
}
