/* A kind is the results of a set that have the same processor and GPU. They are known by their
 * model numbers and PCI ids, since a name may hold a version: Mesa's has the kernel's. */
#pragma once

#include "reports/compare/result_set.h"

/* Fills the set's `kinds`, such as "AMD EPYC 7763 with NVIDIA A100". */
bool kinds_name(struct result_set *set, struct error *error);
