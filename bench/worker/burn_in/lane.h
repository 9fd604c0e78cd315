/* A lane is a thread that trains without pause, and checks each training. An OpenCL device has one
 * lane. The CPU has one pinned to each of its threads, so that none waits for another, and so that
 * a wrong model names its core.
 *
 * A lane makes a new copy of the table for each training until it has its share of the memory.
 * From then on it trains on its copies in turn. */
#pragma once

#include "base/os/thread.h"
#include "bench/worker/burn_in/copies.h"
#include "probes/host/topology.h"

#include <stdatomic.h>

/* What the lanes of a worker share. */
struct lane_plan {
    const struct copy_type *type;
    struct original original; /* without a pool, as each lane opens its own */
    unsigned pool_threads;
    const struct topology *topology; /* to pin the lanes by, or NULL */
    const char *expected_hash;
    unsigned rounds_per_call;
    size_t most_copies; /* of each lane */
    atomic_bool must_not_grow, must_stop;
};

struct lane_fault {
    double at; /* on `clock_seconds` */
    char model_hash[GBT_HASH_SIZE];
    bool table_changed;
    unsigned copy;
};

/* What a lane has done since it was last asked. */
struct lane_news {
    double rounds, boosting_s;
    size_t trainings, wrong_trainings;
    struct lane_fault faults[8]; /* the first of those */
};

struct lane {
    const struct lane_plan *plan;
    unsigned number;
    struct thread thread;

    struct semaphore lock; /* guards the news */
    struct lane_news news;
    atomic_size_t copy_count;

    /* An error may be read once its flag is set. A refusal is why no more copies could be made. */
    atomic_bool has_ended, was_refused;
    struct error error, refusal;
};

/* It trains at least once, and goes on until the plan says stop. It must stay where it is until its
 * thread is joined. */
bool lane_start(struct lane *lane, const struct lane_plan *plan, unsigned number,
                struct error *error);

struct lane_news lane_take_news(struct lane *lane);
