/* A cache that is still filling looks like a leak in a loop's samples. Its recording can tell them
 * apart: the memory's holder has a limit, or the same code stopped allocating in another loop. */
#pragma once

#include "reports/result/leak.h"

/* Whether the growth fits into the cache that levelled off in another loop. */
bool caches_could_hold(const struct growth *full, const struct resource *resource, size_t cycles);

/* The loop that filled the largest cache into which this one's leak fits, or NULL. */
const struct loop *caches_find_filler(const struct leak *leak, const struct loop *loop);

/* Marks the origins that also grew in the filler's recording. */
void caches_mark_shared(struct recording *recording, const struct recording *filling,
                        enum loop_id filler);

/* Takes what goes into caches off the loop's growth. If little is left, that is a plateau. Call it
 * once for a recording. */
void caches_discount(struct loop *loop, struct recording *recording);
