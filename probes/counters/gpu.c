#include "probes/counters/gpu.h"

#include "base/list.h"
#include "base/os/file.h"
#include "base/os/self.h"
#include "base/text.h"
#include "probes/counters/nvml.h"
#include "probes/host/gpus.h"
#include "probes/host/sysfile.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static bool open_nvml(struct gpu_meter *meter, const char *pci_address, struct error *error)
{
    if (!nvml_load(error))
        return false;
    int status = nvml.DeviceGetHandleByPciBusId_v2(pci_address, &meter->nvml_device);
    return status == 0 || FAIL(error, ERROR_UNAVAILABLE, "NVML says of %s: %s", pci_address,
                               nvml.ErrorString(status));
}

bool gpu_meter_open(struct gpu_meter *meter, const char *root, const char *pci_address,
                    struct error *error)
{
    *meter = (struct gpu_meter){0};
    if (text_is_empty(pci_address))
        return FAIL(error, ERROR_UNAVAILABLE, "the driver does not give the GPU's PCI address");
    const char *folder = text_format("%s/sys/bus/pci/devices/%s", root, pci_address);
    if (isnan(sysfile_number("%s/gpu_busy_percent", folder)))
        return open_nvml(meter, pci_address, error);
    meter->sysfs_folder = folder;
    return true;
}

const char *gpu_pci_id(const char *root, const char *pci_address)
{
    if (text_is_empty(pci_address))
        return NULL;
    const char *id = gpus_pci_id(text_format("%s/sys/bus/pci/devices/%s", root, pci_address));
    if (id)
        return id;
    struct gpu_meter meter = {0};
    struct nvml_pci pci = {0};
    if (!open_nvml(&meter, pci_address, &(struct error){0}) || !nvml.DeviceGetPciInfo_v3 ||
        nvml.DeviceGetPciInfo_v3(meter.nvml_device, &pci) != 0)
        return NULL;
    return text_format("%04x:%04x", pci.device_and_vendor & 0xFFFF, pci.device_and_vendor >> 16);
}

/* Idling and clocks that the user set are not throttling. The gravest reason is named. */
static const char *name_throttling(unsigned long long reasons)
{
    static const struct {
        unsigned long long bits;
        const char *name;
    } names[] = {{0x80, "the power brake"},
                 {0x60, "temperature"},
                 {0x8, "a hardware slowdown"},
                 {0x4, "the power cap"}};
    for (size_t i = 0; i < COUNT_OF(names); i++)
        if (reasons & names[i].bits)
            return names[i].name;
    return "";
}

static void read_nvml(void *device, struct gpu_reading *reading)
{
    unsigned percent[2];
    unsigned long long memory[3];
    unsigned long long reasons = 0;
    unsigned mhz = 0;
    if (nvml.DeviceGetUtilizationRates(device, percent) == 0)
        reading->busy_share = percent[0] / 100.0;
    if (nvml.DeviceGetMemoryInfo(device, memory) == 0) {
        reading->total_bytes = (double)memory[0];
        reading->used_bytes = (double)memory[2];
    }
    if (nvml.DeviceGetClockInfo(device, NVML_CLOCK_SM, &mhz) == 0)
        reading->clock_mhz = mhz;
    if (nvml.DeviceGetMaxClockInfo(device, NVML_CLOCK_SM, &mhz) == 0)
        reading->max_clock_mhz = mhz;
    int (*get_reasons)(void *, unsigned long long *) = nvml.DeviceGetCurrentClocksEventReasons;
    if (!get_reasons)
        get_reasons = nvml.DeviceGetCurrentClocksThrottleReasons;
    if (get_reasons && get_reasons(device, &reasons) == 0)
        reading->throttling = name_throttling(reasons);
}

static void read_amdgpu(const char *folder, struct gpu_reading *reading)
{
    reading->busy_share = sysfile_number("%s/gpu_busy_percent", folder) / 100;
    reading->used_bytes = sysfile_number("%s/mem_info_vram_used", folder);
    reading->total_bytes = sysfile_number("%s/mem_info_vram_total", folder);
    char levels[1024]; /* lines such as "1: 2100Mhz *", with the star on the present one */
    sysfile_read(levels, sizeof levels, "%s/pp_dpm_sclk", folder);
    for (char *at = levels; (at = strchr(at, ':'));) {
        double mhz = strtod(at + 1, &at);
        reading->max_clock_mhz = fmax(reading->max_clock_mhz, mhz);
        if (at[strcspn(at, "*\n")] == '*')
            reading->clock_mhz = mhz;
    }
}

struct gpu_reading gpu_meter_read(const struct gpu_meter *meter)
{
    struct gpu_reading reading = {.busy_share = NAN,
                                  .used_bytes = NAN,
                                  .total_bytes = NAN,
                                  .clock_mhz = NAN,
                                  .max_clock_mhz = NAN,
                                  .throttling = NULL};
    if (meter->sysfs_folder)
        read_amdgpu(meter->sysfs_folder, &reading);
    else if (meter->nvml_device)
        read_nvml(meter->nvml_device, &reading);
    return reading;
}

double gpu_meter_own_bytes(const struct gpu_meter *meter)
{
    struct nvml_process processes[NVML_MOST_PROCESSES];
    size_t count = nvml_list_processes(nvml.DeviceGetComputeRunningProcesses_v3, meter->nvml_device,
                                       processes);
    for (size_t i = 0; i < count; i++)
        if (processes[i].id == (unsigned)self_id() && processes[i].bytes + 1 > 1)
            return (double)processes[i].bytes; /* all ones would mean "not known" */
    return NAN;
}

static void add_meter(gpu_meter_list *meters, struct gpu_meter meter, struct error *error)
{
    struct gpu_meter *added = LIST_ADD(meters, error);
    if (added)
        *added = meter;
}

/* It counts GPUs that it then refuses, such as those of another job. */
static void add_nvml_meters(gpu_meter_list *meters, struct error *error)
{
    unsigned count = 0;
    nvml.DeviceGetCount_v2(&count);
    for (unsigned i = 0; i < count; i++) {
        void *device = NULL;
        if (nvml.DeviceGetHandleByIndex_v2(i, &device) == 0)
            add_meter(meters, (struct gpu_meter){.nvml_device = device}, error);
    }
}

bool gpu_meters_open(gpu_meter_list *meters, const char *root, struct error *error)
{
    text_list folders = {0};
    folder_list(text_format("%s/sys/bus/pci/devices", root), "*", &folders, error);
    LIST_EACH (folder, &folders)
        if (file_is_regular(text_format("%s/gpu_busy_percent", *folder)))
            add_meter(meters, (struct gpu_meter){.sysfs_folder = *folder}, error);
    free(folders.items);
    struct error no_nvml = {0};
    if (nvml_load(&no_nvml))
        add_nvml_meters(meters, error);
    return meters->count > 0 ||
           FAIL(error, ERROR_UNAVAILABLE, "%s", text_or(no_nvml.message, "NVML lists no GPU"));
}

struct gpu_reading gpu_meters_read(const gpu_meter_list *meters)
{
    struct gpu_reading all = {.busy_share = NAN, .used_bytes = NAN};
    LIST_EACH (meter, meters) {
        struct gpu_reading reading = gpu_meter_read(meter);
        all.busy_share = fmax(all.busy_share, reading.busy_share);
        if (!isnan(reading.used_bytes))
            all.used_bytes = fmax(all.used_bytes, 0) + reading.used_bytes;
    }
    return all;
}
