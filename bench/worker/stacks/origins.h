/* Sums the sites that grow up as origins, and describes the largest stacks. */
#pragma once

#include "bench/protocol/job.h"
#include "bench/protocol/reply.h"
#include "bench/worker/stacks/tally.h"

/* The sites' bytes and blocks are those of one cycle. */
bool origins_describe(const tally *growth, const struct job *job, struct reply *reply,
                      struct error *error);

/* How much of the growth that the loop measured a site explains. */
double origin_share_of(const struct site *site, const struct recording_job *plan);
