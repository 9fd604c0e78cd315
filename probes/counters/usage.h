/* Usage is the CPU time that this process and its neighbours have taken so far. Two readings give
 * what each did in between. */
#pragma once

#include "probes/host/cgroup.h"
#include "reports/result/case.h"

struct usage {
    double wall_s, user_s, system_s; /* with the children that it has waited for */
    double busy_s; /* of every process on the CPUs that we may use, with what the hypervisor took */
    struct cgroup_periods periods;
};

/* Call it from a thread that is not pinned. */
struct usage_meter *usage_meter_open(const char *root, struct error *error);
void usage_meter_close(struct usage_meter *meter);
struct usage usage_read(struct usage_meter *meter);

/* Fills a sample's CPU times and shares. */
void usage_record(struct usage before, struct usage after, struct sample *sample);
