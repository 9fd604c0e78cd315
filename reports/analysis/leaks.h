/* A leak check's verdict is built up in steps: from each resource to its loop, from the loops to
 * the check, and then to whose fault it is. */
#pragma once

#include "reports/analysis/loop_verdict.h"

/* Sums the loops up. It may be called again as more are added. The first loop is the main one. */
void leak_conclude(struct leak *leak);

/* Whether it is a small leak in setting a device up. If trainings repeated that step, the main loop
 * would leak too, so by itself this does not decide the verdict. */
bool loop_leak_is_minor(const struct leak *leak, const struct loop *loop);

/* Whether the user's function had child processes at the end. It takes NULL. */
bool loop_has_children(const struct loop *loop);

/* How many cycles another loop needs before it can be said to lack the check's leak. */
double leak_cycles_to_show(const struct leak *leak);

/* The heap's growth less the allocator's own overhead: what the program asked for. Any other
 * resource's growth is given as it is. */
struct growth resource_net_growth(const struct resource *resource);

/* blame.c: sets the culprit, and the evidence for that. */
void leak_blame(struct leak *leak);
