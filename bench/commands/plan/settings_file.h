/* How a file of --params becomes the settings of a backend. */
#pragma once

#include "bench/commands/suite/suite.h"
#include "bench/engines/engine.h"

/* Fills in the backend's settings and categories, and its rounds and threads, which flags may still
 * replace. What cannot take effect becomes a note in the result. Without --params it does nothing.
 */
bool settings_file_apply(struct suite *suite, const struct engine *engine,
                         struct case_spec *backend, struct error *error);
