/* Lists the OpenCL devices, and finds out why any driver is missing, crashes, hangs or clashes. */
#pragma once

#include "bench/run/suite.h"

/* If the drivers cannot be listed together, the suite's later workers get only those that can. */
bool drivers_probe(struct suite *suite, struct error *error);
