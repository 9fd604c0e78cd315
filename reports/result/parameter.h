/* A parameter is one number or choice that defines a task, such as the depth of the trees. Its row
 * in reports/result/workload.c gives it a flag, a JSON key and a place in a case's id, and makes it
 * count when tasks are compared, swept or shrunk. Any value fits in a double. */
#pragma once

#include "reports/result/record.h"
#include "reports/result/spec.h"

struct parameter {
    struct field field;     /* its key and type, and where it lies in a spec */
    const char *second_key; /* another key that results give it under */
    const char *flag, *help;

    double usual; /* the default; a saved result that lacks the key gets it too */
    double least, most;
    double least_above_zero; /* between 0 and this nothing is allowed */
    double shrinks_to;       /* the least that `bundle` tries; 0 if it is not shrunk */

    /* An id has this text and then the value. An optional part is left out at the default, so that
     * a new parameter changes no old id. */
    const char *in_id;
    bool is_optional_in_id;

    bool is_even;
    bool is_matched;       /* it is part of the matched work, which --params replaces */
    bool is_swept;         /* its flag takes a list, and each value gives a case */
    bool comes_from_table; /* with --data, the user's table decides it */
};

/* A workload's parameters end with a row that has no key. */
#define EACH_PARAMETER(each, parameters)                                                           \
    for (const struct parameter *(each) = (parameters); (each)->field.key; (each)++)

double parameter_get(const struct case_spec *spec, const struct parameter *parameter);
void parameter_set(struct case_spec *spec, const struct parameter *parameter, double value);

/* Why the value is not allowed, such as "is outside 1 to 12"; or NULL. */
const char *parameter_objection(const struct parameter *parameter, double value);

/* A choice by its name, a number by its digits, and a switch as "". */
const char *parameter_show(const struct parameter *parameter, double value);
