/* The wait policy says what an OpenMP thread does between two parallel loops: it spins (active) or
 * sleeps (passive). Short loops suffer from sleeping, and crowded CPUs from spinning. So where more
 * threads make a library slower, the other policy is tried before anything else is blamed. */
#pragma once

#include "bench/commands/suite/suite.h"

/* Gives notes to each library's case that has too many threads. It adds no sample to the result,
 * and only sets the error on failure. */
void try_wait_policies(struct suite *suite, struct error *error);
