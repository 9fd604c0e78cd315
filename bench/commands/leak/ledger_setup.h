/* The ledger of probes/ledger is a shared library inside this executable. This gets it into a
 * worker. */
#pragma once

#include "base/os/environment.h"

/* Sets the variables that preload it. With `as_layer` it is also the last layer of the OpenCL
 * loader, which is the one next to the program. */
bool ledger_preload(struct environment *environment, bool as_layer, struct error *error);
