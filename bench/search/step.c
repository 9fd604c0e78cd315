#include "bench/search/step.h"

const struct status *step_failed_set_up(const struct step *step)
{
    const struct result *result = &step->result;
    const struct status *status = NULL;
    if (result->leaks.count)
        status = &result->leaks.items->status;
    if (result->cases.count)
        status = &result->cases.items->status;
    return status && status->traceback && status->phase.kind == PHASE_RUN_FILE ? status : NULL;
}

bool step_has_tried_nothing(const struct step *step)
{
    const struct result *result = &step->result;
    bool has_tried = result->checks.count > 0;
    LIST_EACH (item, &result->cases)
        has_tried |= item->status.outcome != OUTCOME_SKIPPED;
    LIST_EACH (leak, &result->leaks)
        has_tried |= leak->status.outcome != OUTCOME_SKIPPED;
    return result->unanswered && !has_tried;
}
