/* The samples of every gauge in one loop. They lie outside the heap, in pages that are touched
 * beforehand, and are thinned as they fill up: the checker's own memory never grows. */
#pragma once

#include "bench/worker/leak/gauges.h"

struct history;

/* NULL with the error set. */
struct history *history_open(const struct job *job, struct error *error);
void history_close(struct history *history);

/* Drains the queues and samples the gauges, after one more cycle. Returns false once a resource has
 * used up half of its room, so that the loop ends before the machine suffers. */
bool history_add_cycle(struct history *history);

/* From now on `trimmed` is sampled, and `resident` is not. */
void history_start_trimming(struct history *history);

size_t history_cycles(const struct history *history);

/* Whether more cycles are unlikely to change anything: nothing grows, or a leak is already huge. */
bool history_is_settled(const struct history *history);

/* Fills the loop's resources, each with its verdict. */
void history_record(const struct history *history, struct loop *loop, struct error *error);
