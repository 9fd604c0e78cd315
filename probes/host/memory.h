/* The room is how much more memory a new worker could use. Several limits apply, and the tightest
 * one sets it. */
#pragma once

#include "reports/result/fact.h"

struct memory_room {
    double bytes;
    const char *limit;    /* in words */
    bool counts_mappings; /* as a ulimit does, so a driver's untouched reservations count too */
};

struct memory_room memory_room(const char *root);

/* The same, among the limits that make an allocation fail. The others get a process killed. */
struct memory_room memory_mapping_room(const char *root);

/* How many processes the kernel has killed for memory so far: in our cgroup, or else on the whole
 * machine. NaN if it does not say. */
double memory_kill_count(const char *root);

/* This process's soft limit on one of getrlimit's resources, or INFINITY. */
double memory_soft_limit(int resource);

void memory_probe(const char *root, fact_list *facts, struct error *error);
