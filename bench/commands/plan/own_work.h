/* What the user's settings make of one case's work, and whether the reference can do the same. */
#pragma once

#include "bench/commands/suite/request.h"

/* Puts flags such as --depth over the settings of --params, and fills in the depth and the bins
 * that are in effect. */
void own_work_complete(const struct request *request, struct case_spec *spec);

/* For a case with --params. Gives the reason why the reference cannot do its work. Or it gives
 * NULL, and fills `training` with that work. */
const char *own_work_for_reference(const struct case_spec *spec, struct training *training);
