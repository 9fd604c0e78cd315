/* The checks that use the trainer's own kernels. */
#pragma once

#include "kernels/checks/context.h"
#include "kernels/gbt/table.h"

check_function check_trainer, measure_work_groups;

/* Records under `id` the first tree and kernel that differ from their C twins. */
bool audit_training(const struct check_context *checker, const struct table *table,
                    const struct training *training, const char *id, struct error *error);
