#include "kernels/verify/sections.h"

#include "base/text.h"
#include "kernels/checks/trainer.h"
#include "kernels/peaks/peaks.h"

const struct section sections[] = {
    {.name = "bandwidth", .run = measure_host_bandwidth, .is_on_host = true},
    {.name = "costs", .run = measure_host_costs, .is_on_host = true},
    {.name = "allocation", .run = check_allocation, .tests_allocation = true},
    {.name = "answers", .run = check_answers},
    {.name = "floats", .run = check_floats},
    {.name = "transfers", .run = check_transfers},
    {.name = "trainer", .run = check_trainer},
    {.name = "timer", .run = check_timer, .needs_event_times = true},
    {.name = "peaks", .run = measure_device_peaks},
    {.name = "bandwidth", .run = measure_device_bandwidth},
    {.name = "build", .run = measure_build_time, .needs_own_cache = true},
    {.name = "work_groups", .run = measure_work_groups},
    {0},
};

const struct section *section_find(const char *name, bool is_on_host)
{
    for (const struct section *section = sections; section->name; section++)
        if (text_equal(section->name, name) && section->is_on_host == is_on_host)
            return section;
    return NULL;
}
