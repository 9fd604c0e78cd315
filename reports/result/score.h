/* A score says how fast one result is against another, with one engine, on one kind of device and
 * one class of table. A `report` of several results has them. */
#pragma once

#include "base/list.h"

/* The last is each machine's best device, whatever it is. */
enum score_device { SCORE_GPU, SCORE_CPU, SCORE_FASTEST, SCORE_DEVICES };
enum table_class { TABLES_LARGE, TABLES_SMALL, TABLE_CLASSES };

/* More is faster. The ends are those of a 95% interval. */
struct speed {
    double value, low, high;
};

struct speed_score {
    const char *result, *against; /* their names */
    const char *engine, *engine_parameters;
    unsigned library_number;
    enum score_device device;
    enum table_class tables;
    size_t cases;       /* that the two share */
    bool rounds_differ; /* in some of those, so the time of a round stands in */
    struct speed own;   /* of the device's own work: on a GPU boosting, and otherwise all of it */
    struct speed prepare, total;
};
