/* A simulated machine with a store of checks. Each test has a process, and so a machine, of its
 * own. */
#pragma once

#include "reports/compare/tally.h"
#include "tests/support/made_up.h"

extern struct simulation machine;
extern struct result store;   /* its inputs are the runs, and the first is the baseline */
extern struct result summary; /* of the last `judge` */

/* Both give a store with a baseline and five checks. The first is a suite's `.init`. */
void begin_machine(void);
void begin_store(double size_of_luck);

/* All cases take `factor` times as long. The last one is that of a library. */
struct result *add_run(double factor);

/* Holds the newest run against the baseline. `check` adds that run first. */
struct tally judge(void);
struct tally check(double factor);

/* Between -size and size, as a factor. */
double luck(double size);

/* The second gives each sample its own factor. */
void scale_case(struct bench_case *item, double factor);
void scale_samples(struct bench_case *item, const double *factors, size_t count);

/* Slows the cores' control from this one on, and leaves the cases alone. */
void add_neighbour(struct result *run, size_t first_control, double factor);
