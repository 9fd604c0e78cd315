/* The samples of every gauge in one loop. They lie outside the heap, in pages that are touched
 * beforehand, and are thinned as they fill up: the checker's own memory never grows. */
#pragma once

#include "bench/worker/leak/gauges.h"

struct history;

/* NULL with the error set. */
struct history *history_open(const struct job *job, struct error *error);
void history_close(struct history *history);

/* Counts one more cycle, drains the queues, and samples the gauges that are due. Ever fewer cycles
 * are sampled. */
void history_add_cycle(struct history *history);

/* From now on `trimmed` is sampled, and `resident` is not. */
void history_start_trimming(struct history *history);

/* The loop so far. It lies in the history's own pages, and may be judged in place. */
struct loop *history_loop(struct history *history);

/* Copies it, and says which resources could not be measured, and why. */
void history_record(struct history *history, struct loop *loop, struct error *error);
