/* The model check holds every run of the reference to the one model of its task. A preset's model
 * is known by its hash. For any other task, the portable loops train it once more, untimed and on
 * another number of threads. So no run is ever its own witness.
 *
 * A long case would take them minutes, so they train only its first rounds. Its whole model must
 * then be the same in every process. */
#pragma once

#include "bench/target/site.h"

/* Checks the model hash that a case has just been given. If it is wrong, the case's status says so,
 * and on a device says where. The worker may have found it wrong already. */
bool model_check(struct site *site, struct bench_case *item, struct error *error);
