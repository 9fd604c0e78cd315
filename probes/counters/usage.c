#include "probes/counters/usage.h"

#include <math.h>

/* The kernel counts in ticks of 10 to 16 ms, so over less than this the load of others is rounding.
 */
static const double SHORTEST_LOAD_WINDOW_S = 0.2;

void usage_record(struct usage before, struct usage after, struct sample *sample)
{
    double wall = after.wall_s - before.wall_s;
    double periods = after.periods.all - before.periods.all;
    sample->user_s = after.user_s - before.user_s;
    sample->system_s = after.system_s - before.system_s;
    if (periods > 0)
        sample->throttled_share = (after.periods.throttled - before.periods.throttled) / periods;
    double others = after.busy_s - before.busy_s - sample->user_s - sample->system_s;
    if (wall >= SHORTEST_LOAD_WINDOW_S && !isnan(others))
        sample->other_load_cpus = fmax(others / wall, 0);
}
