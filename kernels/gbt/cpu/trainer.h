/* The CPU trainer is the reference trainer on native threads. It is loaded with a table, and then
 * adds trees to a model. The model is the same, bit for bit, for every thread count and instruction
 * set. */
#pragma once

#include "kernels/gbt/cpu/loops.h"
#include "kernels/gbt/model.h"
#include "kernels/gbt/profile.h"

struct gbt_cpu;

/* Bins the table and starts `model`, which the caller frees. `profile` may be NULL. */
struct gbt_cpu *gbt_cpu_load(struct gbt_model *model, const struct table *table,
                             const struct training *training, const struct gbt_loops *loops,
                             struct pool *pool, struct gbt_profile *profile, struct error *error);

/* Adds rounds to the model, up to the number that the training names. */
void gbt_cpu_boost(struct gbt_cpu *trainer, unsigned rounds);
void gbt_cpu_free(struct gbt_cpu *trainer);

/* Returns an upper bound on the memory that a training keeps, the table and the model aside. */
double gbt_cpu_bytes(size_t rows, size_t columns, const struct training *training,
                     unsigned threads);
