/* A pair of processes that stay alive together, and are called in short turns. They pay for their
 * imports once, and whatever the machine does falls on both alike. */
#pragma once

#include "bench/experiment/experiment.h"

bool turns_are_possible(const struct entry *entry);

/* Adds one sample to each arm. The arm `first` starts first, and later rounds take more turns. */
void turns_take(struct entry *entry, size_t first, size_t round, struct error *error);
