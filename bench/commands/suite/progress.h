/* Progress on standard error: a bar with the time left on a terminal, plain lines otherwise. */
#pragma once

#include "reports/result/spec.h"
#include <stddef.h>

struct progress {
    const char *stage;
    char label[200];    /* of the present step; empty if there is none */
    size_t done, total; /* 0 if that is not known */
    double started_at, drawn_at;
    double weight_done, weight_total, weight_now; /* guesses at each step's length, in any unit */
    double step_started_at;
    double news_after_s; /* of the step: when plain lines next show news */
};

void progress_begin(struct progress *progress, const char *stage, size_t steps,
                    double total_weight);
void progress_step(struct progress *progress, const char *label, double weight);
void progress_step_case(struct progress *progress, const struct case_spec *spec, double weight);
/* What a long step has found so far. It takes the label's place on a terminal. Elsewhere it is
 * written at ever longer intervals. */
void progress_news(struct progress *progress, const char *news);

/* For a stage that is one long step: moves the bar on a terminal. */
void progress_advance(struct progress *progress, double share);

void progress_tick(struct progress *progress);
void progress_end(struct progress *progress);
