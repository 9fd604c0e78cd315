/* Getting the ledger of probes/ledger into a worker, and finding it there. */
#pragma once

#include "probes/ledger/ledger.h"
#include "reports/result/leak.h"

/* For the supervisor: the path that LD_PRELOAD and OPENCL_LAYERS take. */
const char *ledger_path(struct error *error);

/* The variables that load it, as the last layer, which is the one next to the program. The second
 * is NULL unless `as_layer`. */
void ledger_settings(const char *path, bool as_layer, const char *settings[2]);

/* For a worker. NULL if it could not be preloaded. */
struct ledger *ledger_find(void);

/* Whether all OpenCL calls in such a loop are treeprobe's own. */
bool ledger_takes_own_calls(const struct case_spec *spec, enum loop_kind kind);

/* Puts it between our own OpenCL calls and the loader, so that the loader need not know layers. */
bool ledger_wrap_own_calls(struct error *error);
