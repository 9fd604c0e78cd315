/* Saved /proc and /sys trees. */
#include "probes/host/host.h"
#include "kernels/checks/budget.h"
#include "probes/counters/gpu.h"
#include "probes/counters/room.h"
#include "probes/counters/usage.h"
#include "probes/host/identity.h"
#include "probes/host/memory.h"
#include "probes/host/topology.h"
#include "reports/analysis/findings.h"
#include "reports/result/schema.h"
#include "tests/support/shell.h"

#include <math.h>
#include <stdlib.h>

TestSuite(host, .init = scratch_enter, .fini = scratch_leave);

static void write_version_2(void)
{
    write_file("proc/self/cgroup", "0::/pod/app\n");
    write_file("proc/self/mountinfo",
               "30 25 0:26 / /sys/fs/cgroup rw shared:4 - cgroup2 cgroup2 rw\n");
    write_file("proc/meminfo", "MemTotal: 8000000 kB\nMemAvailable: 4000000 kB\n");
    write_file("sys/fs/cgroup/pod/cpu.max", "150000 100000\n");
    write_file("sys/fs/cgroup/pod/app/cpu.max", "max 100000\n");
    write_file("sys/fs/cgroup/pod/app/memory.max", "1000000\n");
    write_file("sys/fs/cgroup/pod/app/memory.current", "700000\n");
    write_file("sys/fs/cgroup/pod/app/memory.stat",
               "anon 1\ninactive_file 150000\nactive_file 50000\n");
}

Test(host, cgroup_v2_limits_come_from_the_tightest_ancestor)
{
    write_version_2();
    cr_assert_eq(cgroup_read_limits(".").quota_cpus, 1.5);
    cr_assert_eq(memory_room(".").bytes, 500000);
    EXPECT_IN(memory_room(".").limit, "cgroup");
}

Test(host, the_room_for_threads_is_what_our_own_cgroups_have_left)
{
    write_file("proc/self/cgroup", "0::/pod/app\n");
    write_file("proc/self/mountinfo", "30 25 0:26 / /sys/fs/cgroup rw - cgroup2 cgroup2 rw\n");
    write_file("sys/fs/cgroup/pod/app/pids.max", "max\n");
    write_file("sys/fs/cgroup/pod/app/pids.current", "7\n");
    cr_assert(isinf(cgroup_read_limits(".").task_room));
    write_file("sys/fs/cgroup/pod/pids.max", "100\n");
    write_file("sys/fs/cgroup/pod/pids.current", "60\n");
    cr_assert_eq(room_for_threads(".").bytes, 40);
    EXPECT_IN(room_for_threads(".").limit, "pids.max");
    write_file("sys/fs/cgroup/pod/app/pids.max", "20\n");
    cr_assert_eq(room_for_threads(".").bytes, 13);
}

Test(host, cgroup_v1_inside_a_container)
{
    write_file("proc/self/cgroup",
               "5:cpuset:/other\n4:cpu,cpuacct:/docker/abc\n3:memory:/docker/abc\n");
    write_file(
        "proc/self/mountinfo",
        "31 25 0:27 /docker/abc /sys/fs/cgroup/cpu,cpuacct ro - cgroup cgroup rw,cpu,cpuacct\n"
        "32 25 0:28 /docker/abc /sys/fs/cgroup/memory ro - cgroup cgroup rw,memory\n");
    write_file("sys/fs/cgroup/cpu,cpuacct/cpu.cfs_quota_us", "50000\n");
    write_file("sys/fs/cgroup/cpu,cpuacct/cpu.cfs_period_us", "100000\n");
    write_file("sys/fs/cgroup/memory/memory.limit_in_bytes", "9223372036854771712\n");
    struct cgroup_limits limits = cgroup_read_limits(".");
    cr_assert(limits.quota_cpus == 0.5 && isinf(limits.memory_bytes));
    write_file("sys/fs/cgroup/cpu,cpuacct/cpu.cfs_quota_us", "-1\n");
    cr_assert(isinf(cgroup_read_limits(".").quota_cpus));
}

Test(host, a_quota_bounds_the_usable_cpus_and_is_a_finding)
{
    write_version_2();
    write_file("etc/os-release", "NAME=x\nPRETTY_NAME=\"Some Linux 9\"\n");
    setenv("HWLOC_SYNTHETIC", "package:2 core:4 pu:2", 1);
    struct result result;
    struct error error = {0};
    result_init(&result);
    cr_assert(host_probe(".", &result.environment, &error));
    cr_assert(fact_number(&result.environment, "cpu.allowed_cores") == 8 &&
              fact_number(&result.environment, "cpu.usable") == 1);
    cr_assert_str_eq(fact_text(&result.environment, "os.name"), "Some Linux 9");
    find_host_limits(&result, &error);
    expect_finding(&result, "cpu-quota", SEVERITY_WARNING, "see 16");
    result_free(&result);
}

Test(host, the_throttled_share_is_of_the_periods_between_two_readings)
{
    write_version_2();
    struct error error = {0};
    struct usage_meter *meter = usage_meter_open(".", &error);
    write_file("sys/fs/cgroup/pod/cpu.stat", "nr_periods 100\nnr_throttled 10\n");
    struct usage before = usage_read(meter);
    write_file("sys/fs/cgroup/pod/cpu.stat", "nr_periods 120\nnr_throttled 25\n");
    struct sample sample;
    record_init(&sample_record, &sample);
    usage_record(before, usage_read(meter), &sample);
    cr_assert(sample.throttled_share == 0.75 && isnan(sample.other_load_cpus));
    usage_meter_close(meter);
}

Test(host, threads_go_to_cores_before_siblings)
{
    setenv("HWLOC_SYNTHETIC", "package:1 core:3 pu:2", 1);
    struct error error = {0};
    struct topology *topology = topology_open(&error);
    const unsigned expected[] = {0, 2, 4, 1, 3, 5};
    for (unsigned rank = 0; rank < 6; rank++)
        cr_assert_eq(topology_cpu_at(topology, rank), expected[rank]);
    topology_close(topology);
}

Test(host, amdgpu_counters)
{
    const char *folder = "sys/bus/pci/devices/0000:03:00.0";
    write_file(text_format("%s/gpu_busy_percent", folder), "21\n");
    write_file(text_format("%s/mem_info_vram_used", folder), "4096\n");
    write_file(text_format("%s/pp_dpm_sclk", folder), "0: 500Mhz\n1: 1200Mhz *\n2: 2400Mhz\n");
    struct gpu_meter meter;
    struct error error = {0};
    cr_assert(gpu_meter_open(&meter, ".", "0000:03:00.0", &error));
    struct gpu_reading reading = gpu_meter_read(&meter);
    cr_assert(reading.busy_share == 0.21 && reading.used_bytes == 4096 &&
              isnan(reading.total_bytes));
    cr_assert(reading.clock_mhz == 1200 && reading.max_clock_mhz == 2400);
}

Test(host, a_shared_gpu_is_not_starved)
{
    const double gib = 0x1p30;
    cr_assert(memory_budget_of_gpu(80 * gib, 79 * gib).to_touch < 79 * gib &&
              memory_budget_of_gpu(80 * gib, 79 * gib).surely_free);
    cr_assert(memory_budget_of_gpu(80 * gib, 40 * gib).to_touch == 10 * gib &&
              !memory_budget_of_gpu(80 * gib, 40 * gib).surely_free);
    cr_assert(memory_budget_of_gpu(80 * gib, NAN).to_touch < 50 * gib &&
              !memory_budget_of_gpu(80 * gib, NAN).surely_free);
}

static const char *identity_fact(const char *cpuinfo, const char *key)
{
    fact_list facts = {0};
    write_file("proc/cpuinfo", cpuinfo);
    identity_probe(".", &facts, &(struct error){0});
    const char *text = text_or(fact_text(&facts, key), "unknown");
    free(facts.items);
    return text;
}

Test(host, a_processor_is_known_by_its_numbers)
{
    cr_expect_str_eq(
        identity_fact("vendor_id\t: GenuineIntel\ncpu family\t: 6\nmodel name\t: Xeon\n"
                      "model\t\t: 143\nstepping\t: 8\n",
                      "cpu.id"),
        "GenuineIntel family 6 model 143 stepping 8");
    cr_expect_str_eq(identity_fact("CPU implementer\t: 0x41\nCPU part\t: 0xd40\n", "cpu.id"),
                     "implementer 0x41 part 0xd40");
    cr_expect_str_eq(identity_fact("", "cpu.id"), "unknown");
}

Test(host, the_hypervisor_is_named_where_there_is_a_clue)
{
    const char *guest = "flags\t\t: fpu hypervisor avx\n";
    cr_expect_str_eq(identity_fact(guest, "os.hypervisor"), "unnamed");
    cr_expect_str_eq(identity_fact("Features\t: fp\n", "os.hypervisor"), "unknown");
    write_file("sys/devices/system/clocksource/clocksource0/available_clocksource",
               "tsc kvm-clock");
    cr_expect_str_eq(identity_fact(guest, "os.hypervisor"), "KVM");
    cr_expect_str_eq(identity_fact("flags\t\t: fpu avx\n", "os.hypervisor"), "none");
}

static const char *probed(const char *key)
{
    fact_list facts = {0};
    cr_assert(host_probe(".", &facts, &(struct error){0}));
    const char *text = text_or(fact_text(&facts, key), "");
    free(facts.items);
    return text;
}

Test(host, brackets_in_another_line_are_not_the_microcode)
{
    write_file("proc/cpuinfo", "microcode\t: 0xa0011d1\npower management: ts ttp tm [13] [14]\n");
    write_file("sys/kernel/mm/transparent_hugepage/enabled", "always [madvise] never\n");
    cr_expect_str_eq(probed("cpu.microcode"), "0xa0011d1");
    cr_expect_str_eq(probed("os.huge_pages"), "madvise");
}

Test(host, an_arm_processor_has_a_name)
{
    write_file("proc/cpuinfo", "processor\t: 0\nCPU implementer\t: 0x41\nCPU part\t: 0xd0c\n");
    cr_expect_str_eq(probed("cpu.model"), "Arm Neoverse-N1");
    write_file("proc/cpuinfo", "processor\t: 0\nCPU implementer\t: 0x61\nCPU part\t: 0x022\n");
    cr_expect_str_eq(probed("cpu.model"), "Apple part 0x22");
}
