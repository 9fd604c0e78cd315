/* A loop's verdict comes from its samples alone. The worker asks for it to know whether to go on,
 * and the supervisor to show and save a loop that is still running. Nothing here allocates. */
#pragma once

#include "reports/result/leak.h"

/* Sets the growth of each resource, and then concludes. */
void loop_judge(struct loop *loop);

/* Sets the loop's verdict from those of its resources. */
void loop_conclude(struct loop *loop);

/* Whether it loses so much, at so steady a rate, that a few cycles will show where. */
bool loop_leak_is_clear(const struct loop *loop);

/* For a leak in the children that no recording explains. After few cycles it has no verdict. */
void loop_doubt_children(struct loop *loop);

/* Whether a resource has used half of the room below its limit. */
bool loop_is_out_of_room(const struct loop *loop);

/* After judging: drops what served only for that. */
void loop_tidy(struct loop *loop);
