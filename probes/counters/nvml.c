#include "probes/counters/nvml.h"

#include "base/list.h"
#include "base/os/library.h"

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
