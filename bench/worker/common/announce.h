/* A worker announces what comes next, so that the supervisor can name the phase of a crash, and can
 * tell a hang from slow progress. Saying the same phase again shows progress. That is sent at most
 * ten times a second, and allocates nothing. */
#pragma once

#include "bench/protocol/reply.h"

void worker_announce(enum phase_kind phase);

/* For a check, a kernel or a loop. The name must be plain ASCII. */
void worker_announce_step(const char *name);

/* Before one call that cannot show progress: it may take so much longer than the timeout. */
void worker_announce_long(enum phase_kind phase, double allowance_s);

/* From now on only steps are announced. It is for work so short that its phases would take longer
 * to announce than to do. */
void worker_announce_only_steps(void);

/* Sends any other message. */
bool worker_send(const struct message *message);

/* Reports a turn, and waits for the next order. Gives its seconds, which are 0 at the end. */
double worker_report_turn(struct turn_report report);
