/* A running loop sends its samples now and then, so that they outlive it. Jansson would allocate,
 * and so disturb the heap that is being watched: this one message is written by hand. */
#pragma once

#include "reports/result/leak.h"

/* The loop's texts must need no escapes. Resources that are unknown are left out. */
void send_samples(const struct loop *loop);
