/* A problem is a table and the parameters to train on it. The functions here make problems from a
 * seed, in awkward shapes, and train on them with either trainer. */
#pragma once

#include "kernels/gbt/model.h"
#include "kernels/gbt/opencl/trainer.h"

#include <stdint.h>

struct problem {
    struct table table;
    struct training training;
};

struct hash {
    char text[GBT_HASH_SIZE];
};

uint32_t next_random(uint64_t *state);
double random_share(uint64_t *state);

/* Sizes, kinds of column, targets and parameters all follow from the seed. */
struct problem awkward_problem(unsigned seed, size_t most_rows);
struct problem awkward_problem_of_size(unsigned seed, size_t rows, size_t columns);
/* The same with 2 to 64 classes, of which some may have no rows. */
struct problem awkward_multiclass_problem(unsigned seed, size_t most_rows);
struct problem generated_multiclass_problem(size_t rows, size_t columns, unsigned classes,
                                            unsigned rounds, unsigned depth);
/* Of every `dense_every` columns one is dense. The others are mostly zero, missing or one number.
 */
struct problem sparse_problem(size_t rows, size_t columns, size_t dense_every,
                              enum objective objective);
struct problem generated_problem(size_t rows, size_t columns, enum objective objective,
                                 unsigned trees, unsigned depth);

void train_on_cpu(const struct problem *problem, const char *loops, unsigned threads,
                  struct gbt_model *model);
struct hash hash_on_cpu(const struct problem *problem, const char *loops, unsigned threads);

void open_first_device(struct opencl_session *session);
struct hash hash_on_device(const struct problem *problem, const struct gbt_program *program);
