/* The largest table that a machine has memory for. It follows from a saved result alone. */
#pragma once

#include "reports/result/result.h"

/* Fills `largest_table_rows` of the result and of its GPUs, for the reference's usual task. */
void capacity_work_out(struct result *result);
