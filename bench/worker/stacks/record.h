/* A recording runs a leaking loop with the ledger's recorder on, and says where the memory that
 * piles up was allocated. */
#pragma once

#include "bench/protocol/job.h"
#include "bench/protocol/reply.h"

/* One cycle of a loop that has begun. */
struct cycle_call {
    bool (*run)(void *context, struct error *error);
    void *context;
};

/* Fills the reply's recording and its stacks. */
bool record_stacks(const struct job *job, struct cycle_call cycle, struct reply *reply,
                   struct error *error);
