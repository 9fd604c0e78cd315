#include "probes/counters/sensors.h"

#include "base/os/file.h"
#include "base/text.h"
#include "probes/counters/nvml.h"
#include "probes/host/sysfile.h"

#include <math.h>
#include <stdlib.h>

/* Of one file in each of several folders. All are NaN if no folder has it. */
struct file_numbers {
    double sum, mean, highest;
};

static struct file_numbers read_each(const char *parent, const char *wildcard, const char *file)
{
    text_list folders = {0};
    folder_list(parent, wildcard, &folders, &(struct error){0});
    double sum = 0;
    double count = 0;
    double highest = NAN;
    LIST_EACH (folder, &folders) {
        double number = sysfile_number("%s/%s", *folder, file);
        if (isnan(number))
            continue;
        sum += number;
        count++;
        highest = fmax(highest, number);
    }
    free(folders.items);
    if (count == 0)
        sum = NAN;
    return (struct file_numbers){.sum = sum, .mean = sum / count, .highest = highest};
}

static struct file_numbers read_each_cpu(const char *root, const char *file)
{
    return read_each(text_format("%s/sys/devices/system/cpu", root), "cpu[0-9]*", file);
}

static double count_throttling(const char *root)
{
    return read_each_cpu(root, "thermal_throttle/core_throttle_count").sum +
           read_each_cpu(root, "thermal_throttle/package_throttle_count").sum;
}

/* The first input of these drivers is the whole package. The hottest package counts. */
static double cpu_celsius(const char *root)
{
    static const char *const drivers[] = {"coretemp", "k10temp", "zenpower", "cpu_thermal",
                                          "soc_thermal"};
    text_list folders = {0};
    folder_list(text_format("%s/sys/class/hwmon", root), "hwmon*", &folders, &(struct error){0});
    double celsius = NAN;
    LIST_EACH (folder, &folders) {
        char name[32];
        sysfile_read(name, sizeof name, "%s/name", *folder);
        for (size_t i = 0; i < COUNT_OF(drivers); i++)
            if (text_equal(name, drivers[i]))
                celsius = fmax(celsius, sysfile_number("%s/temp1_input", *folder) / 1e3);
    }
    free(folders.items);
    return celsius;
}

/* The highest clock is left out, because a CPU reaches it only with most of its cores idle. */
static struct sensor_reading read_cpu(struct sensors *sensors)
{
    const char *root = sensors->root;
    struct sensor_reading reading = {.watts = energy_cpu_watts(&sensors->energy),
                                     .max_clock_mhz = NAN};
    reading.clock_mhz = read_each_cpu(root, "cpufreq/scaling_cur_freq").mean / 1e3;
    reading.celsius = cpu_celsius(root);
    double count = count_throttling(root);
    if (!isnan(count))
        reading.throttling = count > sensors->throttle_count ? "temperature" : "";
    sensors->throttle_count = count;
    return reading;
}

static void read_nvml(void *device, struct sensor_reading *reading)
{
    unsigned celsius = 0;
    unsigned milliwatts = 0;
    if (nvml.DeviceGetTemperature &&
        nvml.DeviceGetTemperature(device, NVML_TEMPERATURE_GPU, &celsius) == 0)
        reading->celsius = celsius;
    if (nvml.DeviceGetPowerUsage && nvml.DeviceGetPowerUsage(device, &milliwatts) == 0)
        reading->watts = milliwatts / 1e3;
}

static double read_hwmon(const char *folder, const char *file, const char *other_file)
{
    const char *parent = text_format("%s/hwmon", folder);
    double number = read_each(parent, "hwmon*", file).highest;
    return isnan(number) ? read_each(parent, "hwmon*", other_file).highest : number;
}

/* Some cards lack the first temperature, which is of the chip's edge. */
static void read_sysfs(const char *folder, struct sensor_reading *reading)
{
    reading->celsius = read_hwmon(folder, "temp1_input", "temp2_input") / 1e3;
    reading->watts = read_hwmon(folder, "power1_average", "power1_input") / 1e6;
    if (isnan(reading->clock_mhz))
        reading->clock_mhz =
            read_each(text_format("%s/drm", folder), "card*", "gt_act_freq_mhz").highest;
}

static struct sensor_reading read_gpu(const struct sensors *sensors)
{
    struct gpu_reading counters = gpu_meter_read(&sensors->gpu);
    struct sensor_reading reading = {.clock_mhz = counters.clock_mhz,
                                     .max_clock_mhz = counters.max_clock_mhz,
                                     .celsius = NAN,
                                     .watts = NAN,
                                     .throttling = counters.throttling};
    if (sensors->gpu.nvml_device)
        read_nvml(sensors->gpu.nvml_device, &reading);
    else if (sensors->pci_address)
        read_sysfs(text_format("%s/sys/bus/pci/devices/%s", sensors->root, sensors->pci_address),
                   &reading);
    return reading;
}

void sensors_open_gpu(struct sensors *sensors, const char *root, const char *pci_address)
{
    *sensors = (struct sensors){.root = root, .pci_address = pci_address};
    if (!gpu_meter_open(&sensors->gpu, root, pci_address, &(struct error){0}))
        sensors->gpu = (struct gpu_meter){0};
}

void sensors_open_cpu(struct sensors *sensors, const char *root)
{
    *sensors = (struct sensors){
        .root = root, .are_of_cpu = true, .throttle_count = count_throttling(root)};
    energy_start(&sensors->energy, root, &sensors->gpu);
}

struct sensor_reading sensors_read(struct sensors *sensors)
{
    return sensors->are_of_cpu ? read_cpu(sensors) : read_gpu(sensors);
}
