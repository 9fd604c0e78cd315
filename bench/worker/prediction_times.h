/* How long a trained model takes to predict: for a batch of held-out rows, and for one row. */
#pragma once

#include "bench/protocol/reply.h"
#include "bench/worker/common/session.h"

/* The session's model is loaded. Each time is the fastest of several tries. */
bool time_predictions(struct session *session, struct sample_reply *outcome, struct error *error);
