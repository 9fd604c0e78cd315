/* One failure blames nobody, as work may fail now and then in any environment. So an experiment may
 * run a failed case again, on both sides. A case ends as failed if it failed every time, or far
 * more often than the other side. A wrong model is never excused. */
#pragma once

#include "bench/experiment/experiment.h"

/* After each round, before which each arm had so many samples: counts the arms' failures, and lets
 * their cases run again. A run that failed gives no time. */
void failures_count(struct entry *entry, size_t known);

enum failure_need {
    FAILURES_NEED_NOTHING, /* the stop rule decides */
    FAILURES_NEED_A_RUN,   /* whatever the rule says */
    FAILURES_NEED_NO_MORE, /* they are certain, so no time counts */
};

enum failure_need failures_need(const struct entry *entry);

/* Whether one side has failed more than the other, and further runs may show that to be no chance.
 */
bool failures_are_lopsided(const struct entry *entry);

/* At the end: makes those cases fail that are to blame. */
void failures_settle(struct entry *entry);
