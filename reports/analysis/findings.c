#include "reports/analysis/findings.h"

#include "base/text.h"
#include "base/units.h"
#include "reports/analysis/timings.h"

#include <math.h>
#include <string.h>

/* On smaller tables, honest trainers differ by more than this through their bin edges alone. */
static const double LOSS_TOLERANCE = 0.05, LOSS_TOLERANCE_FROM_ROWS = 20000;

static void add(struct result *result, enum finding_id id, const char *message, const char *advice,
                struct error *error)
{
    finding_add(&result->findings, finding_make(id, message, advice), error);
}

const char *first_line(const char *text)
{
    text = text_or(text, "no reason was given");
    size_t length = MIN_OF(strcspn(text, "\n"), 400);
    return text_part(text, length - (length > 0 && text[length - 1] == '.'));
}

/* Drivers and libraries reserve far more address space than they use, and die if they get none. */
static const char *suspect_a_limit(const struct result *result, const char *usual_advice)
{
    static const char *const limits[][2] = {{"memory.address_space_limit", "ulimit -v"},
                                            {"memory.data_limit", "ulimit -d"}};
    for (size_t i = 0; i < COUNT_OF(limits); i++) {
        double bytes = fact_number(&result->environment, limits[i][0]);
        if (bytes > 0)
            return text_format("%s holds the process to %s, which alone can cause this. Lift that "
                               "limit and run again before you blame the driver or the library.",
                               limits[i][1], show_bytes(bytes));
    }
    return usual_advice;
}

void find_failure(struct result *result, const char *what, bool in_driver,
                  const struct status *status, struct error *error)
{
    static const struct {
        enum finding_id id, driver_id;
        const char *verb, *advice;
    } rules[] = {
        [OUTCOME_WRONG] = {FINDING_WRONG_RESULT, FINDING_WRONG_RESULT, "gave a wrong result",
                           "Do not trust training here. Try another driver or library version, and "
                           "send this result to the vendor."},
        [OUTCOME_ERROR] = {FINDING_ERROR, FINDING_ERROR, "failed",
                           "The whole message and the log are in the result (--json)."},
        [OUTCOME_CRASHED] =
            {FINDING_CRASH, FINDING_DRIVER_CRASH, "crashed",
             "Its log is in the result (--json). Try another driver or library version."},
        [OUTCOME_TIMED_OUT] = {FINDING_HANG, FINDING_DRIVER_HANG, "hung",
                               "If the machine is only slow, raise --timeout."},
    };
    if (!status_failed(status))
        return;
    const char *phase = phase_name(status->phase);
    phase = phase ? text_format(" in the phase \"%s\"", phase) : "";
    const char *advice = rules[status->outcome].advice;
    bool by_driver =
        in_driver && status->phase.kind != PHASE_DATA && status->phase.kind != PHASE_PROCESS_START;
    add(result, by_driver ? rules[status->outcome].driver_id : rules[status->outcome].id,
        text_format("%s %s%s: %s.", what, rules[status->outcome].verb, phase,
                    first_line(status->reason)),
        status->outcome == OUTCOME_WRONG ? advice : suspect_a_limit(result, advice), error);
}

void find_host_limits(struct result *result, struct error *error)
{
    const fact_list *host = &result->environment;
    double quota = fact_number(host, "cpu.quota");
    double visible = fact_number(host, "cpu.allowed_threads");
    if (quota < visible)
        add(result, FINDING_CPU_QUOTA,
            text_format("A cgroup quota allows %s CPUs' worth of time, but programs see %s and "
                        "start that many threads.",
                        show_number(quota), show_number(visible)),
            text_format("Set OMP_NUM_THREADS=%s, or raise the container's CPU limit.",
                        show_number(fact_number(host, "cpu.usable"))),
            error);
}

static const char *name_case(const struct case_spec *spec)
{
    return text_format("%s (%s)", case_backend(spec), case_label(spec));
}

static void find_skip(struct result *result, const struct bench_case *item, struct error *error)
{
    if (case_fell_back(&item->spec, &item->used))
        add(result, FINDING_FALLBACK,
            text_format("%s %s was asked for %s and trained on the CPU, so it gets no GPU time.",
                        item->spec.engine, text_or(item->used.version, ""), item->spec.device),
            "Install a build of it with GPU support, and check that the GPU is visible to it.",
            error);
    else
        add(result, FINDING_SKIPPED,
            text_format("%s skipped a case: %s.", case_backend(&item->spec),
                        first_line(item->status.reason)),
            NULL, error);
}

static const char *other_work(const struct result *result, const struct bench_case *item)
{
    const struct training *asked = &item->spec.training;
    if (item->used.outputs_per_row > 0)
        return text_format("gave %s a row, not %zu, so its loss is unknown",
                           show_plural(item->used.outputs_per_row, "output"),
                           objectives[asked->objective].outputs);
    if (item->used.depth > asked->depth)
        return text_format("grew trees of depth %s, not %u", show_number(item->used.depth),
                           asked->depth);
    if (item->used.trees != asked->trees && !isnan(item->used.trees))
        return text_format("grew %s, not %u", show_plural(item->used.trees, "tree"), asked->trees);
    LIST_EACH (other, &result->cases)
        if (timings_has_times(other) && case_is_reference(&other->spec) &&
            case_same_task(&other->spec, &item->spec) &&
            (double)item->spec.rows >= LOSS_TOLERANCE_FROM_ROWS &&
            fabs(item->loss / other->loss - 1) > LOSS_TOLERANCE)
            return text_format("reached a loss of %.4g, against the reference's %.4g", item->loss,
                               other->loss);
    return NULL;
}

static void find_other_work(struct result *result, const struct bench_case *item,
                            struct error *error)
{
    const char *difference = other_work(result, item);
    if (difference)
        add(result, FINDING_OTHER_WORK,
            text_format("%s (%s) %s.", case_backend(&item->spec), case_shape(&item->spec),
                        difference),
            "Its time is for other work than was asked, so compare it with care.", error);
    if (item->used.complaint)
        add(result, FINDING_UNUSED_PARAMETER,
            text_format("%s says: %s", item->spec.engine, item->used.complaint),
            "Check the spelling of --param, or give it to one engine alone as ENGINE:NAME=VALUE.",
            error);
}

/* One finding for each way in which a backend fails, however many cases show it. */
static void find_case_failure(struct result *result, const struct bench_case *item,
                              struct error *error)
{
    size_t others = 0;
    LIST_EACH (other, &result->cases) {
        if (other->status.outcome != item->status.outcome ||
            !phase_equal(other->status.phase, item->status.phase) ||
            !case_same_backend(&other->spec, &item->spec))
            continue;
        if (other < item)
            return;
        others += other != item;
    }
    const char *name = name_case(&item->spec);
    find_failure(result,
                 others
                     ? text_format("%s, like %s,", name, show_plural((double)others, "other case"))
                     : name,
                 case_runs_only_a_driver(&item->spec), &item->status, error);
}

void find_case_problems(struct result *result, struct error *error)
{
    LIST_EACH (item, &result->cases) {
        if (item->status.outcome == OUTCOME_SKIPPED)
            find_skip(result, item, error);
        else if (item->status.outcome != OUTCOME_OK)
            find_case_failure(result, item, error);
        else if (!case_is_reference(&item->spec))
            find_other_work(result, item, error);
    }
}
