#include "bench/experiment/failures.h"

#include "base/intern.h"

/* Work that fails by chance hardly fails so many times in a row from its first run on. Fewer must
 * do where each takes long, as a hang does. More are needed if the other side is flaky. */
enum { SURE_RUNS = 4, SURE_LONG_RUNS = 2, SURE_BESIDE_FLAKY = 8 };
static const double LONG_ROUND_S = 60;

/* After so many, further failures tell nothing new. */
enum { MOST_FAILURES = 30 };

/* Failures that are rarer than one in so many runs are not pursued. */
enum { RAREST_PURSUED = 12 };

void failures_count(struct entry *entry, size_t known)
{
    for (size_t i = 0; i < entry->arm_count; i++) {
        struct arm *arm = &entry->arms[i];
        struct status *status = &arm->item->status;
        arm->runs++;
        if (!status_failed(status) || status->outcome == OUTCOME_WRONG)
            continue;
        arm->item->samples.count = known;
        arm->failed_runs++;
        arm->failure = *status;
        *status = arm->failed_runs == arm->runs ? status_pending() : (struct status){0};
    }
}

static bool has_always_failed(const struct arm *arm)
{
    return arm->failed_runs > 0 && arm->failed_runs == arm->runs;
}

/* Without a partner, an arm is set against one that never fails. */
static const struct arm *other_than(const struct entry *entry, size_t side)
{
    static const struct arm flawless = {0};
    return entry->arm_count == 2 ? &entry->arms[1 - side] : &flawless;
}

static size_t sure_runs(const struct entry *entry, size_t side)
{
    const struct arm *other = other_than(entry, side);
    if (entry->round_s > LONG_ROUND_S || entry->arms[side].failure.outcome == OUTCOME_TIMED_OUT)
        return SURE_LONG_RUNS;
    return other->failed_runs > 0 && !has_always_failed(other) ? SURE_BESIDE_FLAKY : SURE_RUNS;
}

static bool fails_more(const struct entry *entry, size_t side)
{
    return fails_more_often(entry->arms[side].failed_runs, other_than(entry, side)->failed_runs);
}

enum failure_need failures_need(const struct entry *entry)
{
    enum failure_need need = FAILURES_NEED_NOTHING;
    for (size_t i = 0; i < entry->arm_count; i++) {
        const struct arm *arm = &entry->arms[i];
        if (has_always_failed(arm) && arm->runs < sure_runs(entry, i))
            return FAILURES_NEED_A_RUN;
        if (has_always_failed(arm) || fails_more(entry, i) || arm->failed_runs >= MOST_FAILURES)
            need = FAILURES_NEED_NO_MORE;
    }
    return need;
}

bool failures_are_lopsided(const struct entry *entry)
{
    for (size_t i = 0; i < entry->arm_count; i++) {
        const struct arm *arm = &entry->arms[i];
        if (arm->failed_runs > 3 * other_than(entry, i)->failed_runs &&
            arm->failed_runs * RAREST_PURSUED > arm->runs)
            return true;
    }
    return false;
}

void failures_settle(struct entry *entry)
{
    for (size_t i = 0; i < entry->arm_count; i++) {
        struct arm *arm = &entry->arms[i];
        if (!case_is_waiting(arm->item) || !(has_always_failed(arm) || fails_more(entry, i)))
            continue;
        arm->item->status = arm->failure;
        if (!has_always_failed(arm))
            arm->item->status.notes.evidence =
                intern(text_format("It failed in %zu of %zu runs, and the other side in %zu.",
                                   arm->failed_runs, arm->runs, other_than(entry, i)->failed_runs));
    }
}
