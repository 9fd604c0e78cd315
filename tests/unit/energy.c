/* Made-up /sys trees. A span is made longer by moving its start back, so no test waits for one. */
#include "probes/counters/energy.h"
#include "base/os/clock.h"
#include "probes/counters/nvml.h"
#include "tests/support/shell.h"

#include <math.h>

TestSuite(energy, .init = scratch_enter, .fini = scratch_leave);

static struct energy_meter meter;
static const struct gpu_meter NO_GPU = {0};

static struct energy stop_after(double span_s)
{
    meter.started_at = clock_seconds() - span_s;
    return energy_stop(&meter);
}

static void set_zone(const char *zone, const char *name, const char *microjoules)
{
    write_file(text_format("sys/class/powercap/%s/name", zone), name);
    write_file(text_format("sys/class/powercap/%s/energy_uj", zone), microjoules);
    write_file(text_format("sys/class/powercap/%s/max_energy_range_uj", zone), "262144000000\n");
}

static void set_zones(const char *first, const char *second)
{
    set_zone("intel-rapl:0", "package-0\n", first);
    set_zone("intel-rapl:0:0", "core\n", first);
    set_zone("intel-rapl-mmio:0", "package-0\n", first);
    set_zone("intel-rapl:1", "package-1-die-0\n", second);
    set_zone("intel-rapl:2", "psys\n", first);
}

static double packages_over(double span_s, const char *first, const char *second)
{
    set_zones("1000000\n", "262140000000\n");
    energy_start(&meter, ".", &NO_GPU);
    set_zones(first, second);
    return stop_after(span_s).cpu_joules;
}

Test(energy, each_package_counts_once_even_if_its_counter_comes_round)
{
    cr_assert_float_eq(packages_over(2, "101000000\n", "16000000\n"), 100 + 20, 1e-6);
}

Test(energy, packages_give_no_figure_that_could_be_wrong)
{
    cr_expect(isnan(packages_over(0, "101000000\n", "16000000\n")), "too short");
    cr_expect(isnan(packages_over(600, "101000000\n", "16000000\n")), "perhaps twice round");
    cr_expect(isnan(packages_over(2, "101000000\n", "")), "one cannot be read");
    cr_expect(isnan(packages_over(2, "1000000\n", "262140000000\n")), "standing still");
    energy_start(&meter, "nowhere", &NO_GPU);
    cr_expect(isnan(stop_after(2).cpu_joules), "no counter");
}

static unsigned long long counted_millijoules;

static int read_counter(void *device, unsigned long long *millijoules)
{
    (void)device;
    *millijoules = counted_millijoules;
    return 0;
}

static double nvml_over(double span_s, unsigned long long last)
{
    counted_millijoules = 5000000000000;
    energy_start(&meter, "nowhere", &(struct gpu_meter){.nvml_device = &meter});
    counted_millijoules = last;
    return stop_after(span_s).gpu_joules;
}

Test(energy, nvml_needs_a_second_and_a_driver_that_stayed_loaded)
{
    cr_expect(isnan(nvml_over(2, 5000000700000)), "an old driver has no counter");
    nvml.DeviceGetTotalEnergyConsumption = read_counter;
    cr_expect_float_eq(nvml_over(1.2, 5000000700000), 700, 1e-3);
    cr_expect(isnan(nvml_over(0.3, 5000000700000)));
    cr_expect(isnan(nvml_over(2, 700000)));
}

/* Gives the mean watts. */
static double amdgpu_over(double span_s)
{
    energy_start(&meter, "nowhere", &(struct gpu_meter){.sysfs_folder = "card"});

    return stop_after(span_s).gpu_joules / span_s;
}

Test(energy, amdgpu_power_is_added_up_and_a_smoothed_one_needs_longer)
{
    cr_expect(isnan(amdgpu_over(10)));
    write_file("card/hwmon/hwmon3/power1_average", "200000000\n");
    cr_expect_float_eq(amdgpu_over(100), 200, 2);
    cr_expect(isnan(amdgpu_over(2)));
    write_file("card/hwmon/hwmon3/power1_input", "300000000\n");
    cr_expect_float_eq(amdgpu_over(2), 300, 30);
    cr_expect(isnan(amdgpu_over(0.2)));
}
