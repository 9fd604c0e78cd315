/* A replay runs a bundle's fault again. The bundle is a stranger's, so it supplies only numbers,
 * and names that treeprobe knows. */
#pragma once

#include "bench/commands/suite/suite.h"

/* It replaces an initialised result. */
bool replay_bundle(const struct request *request, struct result *result, struct error *error);
