#include "probes/counters/energy.h"

#include "base/os/clock.h"
#include "base/os/file.h"
#include "base/text.h"
#include "probes/counters/nvml.h"
#include "probes/host/sysfile.h"

#include <math.h>
#include <stdlib.h>

/* Ten of NVML's updates, so that the one in progress is at most a tenth of the figure. */
static const double SHORTEST_NVML_SPAN_S = 1, SHORTEST_RAPL_SPAN_S = 0.1;

/* No package takes more, so this bounds how soon its counter can come round. */
static const double MOST_PACKAGE_WATTS = 1000;

static const double POLLING_S = 0.05;

static double package_joules(const char *folder)
{
    return sysfile_number("%s/energy_uj", folder) / 1e6;
}

/* Cores and the whole platform have zones too, and intel-rapl-mmio repeats a package. Adding any of
 * those would count the same energy twice. */
static void start_packages(struct energy_meter *meter, const char *root)
{
    text_list zones = {0};
    folder_list(text_format("%s/sys/class/powercap", root), "intel-rapl:*", &zones,
                &(struct error){0});
    LIST_EACH (zone, &zones) {
        char name[32];
        if (!sysfile_read(name, sizeof name, "%s/name", *zone) ||
            !text_starts_with(name, "package-"))
            continue;
        if (meter->package_count == MAX_ENERGY_PACKAGES) {
            meter->package_count = 0;
            break;
        }
        meter->packages[meter->package_count++] =
            (struct package_counter){.folder = *zone, .first_joules = package_joules(*zone)};
    }
    free(zones.items);
}

/* A counter starts again from zero at its range. Twice round could not be told from once. */
static double stop_packages(const struct energy_meter *meter, double span_s)
{
    double joules = 0;
    for (size_t i = 0; i < meter->package_count; i++) {
        const struct package_counter *package = &meter->packages[i];
        double range = sysfile_number("%s/max_energy_range_uj", package->folder) / 1e6;
        double taken = package_joules(package->folder) - package->first_joules;
        if (!(span_s * MOST_PACKAGE_WATTS < range))
            return NAN;
        joules += taken < 0 ? taken + range : taken;
    }
    return span_s >= SHORTEST_RAPL_SPAN_S ? joules : (double)NAN;
}

/* The counter has 64 bits, and starts again only when the driver is loaded. */
static double nvml_joules(void *device)
{
    unsigned long long millijoules = 0;
    if (!device || !nvml.DeviceGetTotalEnergyConsumption ||
        nvml.DeviceGetTotalEnergyConsumption(device, &millijoules) != 0)
        return NAN;
    return (double)millijoules / 1e3;
}

static double watts_in(const char *path)
{
    return sysfile_number("%s", path) / 1e6;
}

static void add_up_power(void *context)
{
    struct energy_meter *meter = context;
    double then = clock_seconds();
    do {
        double watts = watts_in(meter->power_file);
        clock_pause(POLLING_S);
        double now = clock_seconds();
        meter->summed_joules += watts * (now - then);
        meter->polled_s += now - then;
        then = now;
    } while (!meter->is_stopping);
}

/* Most cards have only one of the files. The firmware does not say over how long it smooths. */
static void find_power_file(struct energy_meter *meter, const char *gpu_folder)
{
    static const struct {
        const char *name;
        double shortest_span_s;
    } files[] = {{"power1_input", 1}, {"power1_average", 3}};
    text_list folders = {0};
    folder_list(text_format("%s/hwmon", gpu_folder), "hwmon*", &folders, &(struct error){0});
    for (size_t i = 0; folders.count && !meter->power_file && i < COUNT_OF(files); i++) {
        const char *path = text_format("%s/%s", folders.items[0], files[i].name);
        if (watts_in(path) > 0) {
            meter->power_file = path;
            meter->shortest_power_span_s = files[i].shortest_span_s;
        }
    }
    free(folders.items);
}

void energy_start(struct energy_meter *meter, const char *root, const struct gpu_meter *gpu)
{
    *meter = (struct energy_meter){.nvml_device = gpu->nvml_device,
                                   .poller = {.function = add_up_power, .context = meter}};
    if (gpu->sysfs_folder)
        find_power_file(meter, gpu->sysfs_folder);
    meter->first_nvml_joules = nvml_joules(meter->nvml_device);
    start_packages(meter, root);
    meter->started_at = clock_seconds();
    if (meter->power_file && !thread_start(&meter->poller, &(struct error){0}))
        meter->power_file = NULL;
}

/* The thread's last pause runs past the span, so its mean power is what counts. */
static double stop_polling(struct energy_meter *meter, double span_s)
{
    meter->is_stopping = true;
    thread_join(&meter->poller);
    if (span_s < meter->shortest_power_span_s)
        return NAN;
    return meter->summed_joules / meter->polled_s * span_s;
}

/* A counter that stands still, as in many virtual machines, has measured nothing. */
static double if_positive(double joules)
{
    return joules > 0 ? joules : (double)NAN;
}

struct energy energy_stop(struct energy_meter *meter)
{
    double span_s = clock_seconds() - meter->started_at;
    double cpu_joules = stop_packages(meter, span_s);
    double gpu_joules = NAN;
    if (meter->power_file)
        gpu_joules = stop_polling(meter, span_s);
    else if (span_s >= SHORTEST_NVML_SPAN_S)
        gpu_joules = nvml_joules(meter->nvml_device) - meter->first_nvml_joules;
    return (struct energy){.gpu_joules = if_positive(gpu_joules),
                           .cpu_joules = if_positive(cpu_joules)};
}

double energy_cpu_watts(struct energy_meter *meter)
{
    double now = clock_seconds();
    double span_s = now - meter->started_at;
    double joules = if_positive(stop_packages(meter, span_s));
    for (size_t i = 0; i < meter->package_count; i++)
        meter->packages[i].first_joules = package_joules(meter->packages[i].folder);
    meter->started_at = now;
    return joules / span_s;
}
