/* The search for drivers lists the OpenCL devices. It then tries each driver alone, to find out why
 * any is missing, crashes, hangs or clashes. */
#pragma once

#include "bench/commands/suite/suite.h"

/* If the drivers cannot be listed together, the suite's later workers get only those that can. */
bool drivers_probe(struct suite *suite, struct error *error);
