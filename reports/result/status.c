#include "reports/result/status.h"

#include "base/text.h"

const char *const outcome_names[] = {
    [OUTCOME_OK] = "ok",
    [OUTCOME_SKIPPED] = "skipped",
    [OUTCOME_WRONG] = "wrong",
    [OUTCOME_ERROR] = "error",
    [OUTCOME_CRASHED] = "crashed",
    [OUTCOME_TIMED_OUT] = "timed_out",
    NULL,
};

const char *const phase_names[] = {
    [PHASE_STEP] = "",
    [PHASE_PROCESS_START] = "process start",
    [PHASE_OPEN_LOADER] = "opening the loader",
    [PHASE_LIST_DEVICES] = "listing devices",
    [PHASE_LOAD_PLUGIN] = "loading the plug-in",
    [PHASE_DATA] = "data",
    [PHASE_START_UP] = "start-up",
    [PHASE_BUILD] = "build",
    [PHASE_WARM_UP] = "warm-up",
    [PHASE_PREPARE] = "prepare",
    [PHASE_BOOST] = "boost",
    [PHASE_PREDICT] = "predict",
    [PHASE_RUN_FILE] = "running the file",
    [PHASE_CALL] = "call",
    [PHASE_CLOSE] = "close",
    [PHASE_EXIT] = "exit",
    NULL,
};

const char *phase_name(struct phase phase)
{
    return phase.kind == PHASE_STEP ? phase.step : phase_names[phase.kind];
}

bool phase_equal(struct phase a, struct phase b)
{
    return a.kind == b.kind && text_equal(a.step, b.step);
}

/* Saved results mark a pending case by these very words, so they must stay. */
struct status status_pending(void)
{
    return (struct status){
        .outcome = OUTCOME_SKIPPED, .is_pending = true, .reason = "the run ended before its turn"};
}

struct status status_skipped(const char *reason)
{
    return (struct status){.outcome = OUTCOME_SKIPPED, .reason = reason};
}

struct status status_put_off(const char *reason)
{
    return (struct status){.outcome = OUTCOME_SKIPPED, .is_put_off = true, .reason = reason};
}

bool status_failed(const struct status *status)
{
    return status->outcome > OUTCOME_SKIPPED;
}

bool status_same_way(const struct status *a, const struct status *b)
{
    return a->outcome == b->outcome && a->is_shortage == b->is_shortage &&
           phase_equal(a->phase, b->phase);
}
