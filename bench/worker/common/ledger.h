/* The ledger of probes/ledger, as the worker into which it was preloaded sees it. */
#pragma once

#include "base/error.h"
#include "probes/ledger/ledger.h"

/* NULL if it could not be preloaded. */
struct ledger *ledger_find(void);

/* Puts it between our own OpenCL calls and the loader, so that the loader need not know layers. */
bool ledger_wrap_own_calls(struct error *error);
