/* A shortage is a worker's end for lack of memory: the system killed it, or an allocation failed
 * under a limit. It is no fault of the driver or the library, so the work counts as skipped. */
#pragma once

#include "base/os/process.h"
#include "reports/result/status.h"

/* Gives the status of a shortage in place of a failure that was one. `kills_before` is what
 * `memory_kill_count` gave before the worker started. `root` is as for probes/host/sysfile.h. */
struct status shortage_recognise(const char *root, struct status failure,
                                 struct process_status ending, double kills_before);
