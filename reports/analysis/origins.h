/* What the recorded stacks of a leak say: whose code allocates the memory, and where. */
#pragma once

#include "reports/result/leak.h"

/* The resource of the origins that explain the loop's verdict, or RESOURCE_NONE. */
enum resource_id origins_recorded_resource(const struct loop *loop);

/* Whether both allocate in the same function of the same library. */
bool origins_are_one_place(const struct origin *a, const struct origin *b);

/* How much of the growth of the leak's deciding resource this owner allocates, from 0 to about 1.
 */
double origins_share_of(const struct leak *leak, enum culprit owner);

/* The largest origin of that resource with this owner, or with any for CULPRIT_NONE; or NULL. */
const struct origin *origins_largest(const struct leak *leak, enum culprit owner);

/* Such as "libxgboost.so, in xgboost::Learner::Create". */
const char *origin_describe(const struct origin *origin);

/* The user's or a library's; NULL if no variable leads to the objects. */
const char *kept_variable(const struct kept_objects *kept);

/* The first objects that pile up in a library, or NULL. */
const struct kept_objects *origins_kept_by_library(const struct recording *recording);

/* The first objects that pile up under a variable of the user's, or NULL. `recording` may be NULL.
 */
const struct kept_objects *origins_kept_by_user(const struct recording *recording);

/* The line that adds to the variable which holds an origin's memory, or NULL. */
const char *origin_adding_line(const struct recording *recording, const struct origin *origin);

/* A few sentences on where the loop leaks; NULL if it has no recording. */
const char *origins_say_where(const struct leak *leak, enum loop_id id);
