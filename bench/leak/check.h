/* One leak check: which loops an engine and a device get, and for how long. */
#pragma once

#include "bench/run/suite.h"

/* Fills a leak that has its case. */
bool check_for_leaks(struct suite *suite, struct leak *leak, struct error *error);
