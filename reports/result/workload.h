/* A workload is a kind of work that a case can time: boosted trees, the BFGS minimiser, or the
 * user's own command or function. This is what results need to know of one. How its cases are
 * planned is in bench/commands/timing. */
#pragma once

#include "reports/result/parameter.h"

struct workload {
    const char *name;

    /* In the order of a case's id. The first is the size that a series of cases varies. */
    const struct parameter *parameters;
    const char *size_noun; /* "row" */

    const char *(*describe_task)(const struct case_spec *spec);

    /* Grows with the time that a task takes, so that the largest of several can be picked. */
    double (*amount_of_work)(const struct case_spec *spec);

    const char *timed_part; /* what verdicts rest on, in words */
    bool trains_a_model;    /* so it has rounds, a time to prepare, and a loss */
    bool is_users_own;      /* so it has no engine, and its threads are its own affair */
};

/* Indexed by the enum, and ending with a row that has no name. */
extern const struct workload workloads[];

const struct workload *workload_of(const struct case_spec *spec);

/* The parameter that lies in a member of the spec, such as PARAMETER(training.depth). */
#define PARAMETER(member) workload_find_parameter(offsetof(struct case_spec, member))
const struct parameter *workload_find_parameter(size_t offset);

/* Gives the spec this workload, with each parameter at its default. */
void workload_set_defaults(struct case_spec *spec, enum workload_kind kind);

/* The value of the workload's first parameter, or 0 if it has none. */
double workload_size(const struct case_spec *spec);
