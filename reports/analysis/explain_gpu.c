/* Whether the GPU is worth it, and how well it is fed. */
#include "base/text.h"
#include "base/units.h"
#include "reports/analysis/explain.h"

#include <math.h>
#include <stdlib.h>

static const double IDLE_BELOW_SHARE = 0.5, CLEAR_WIN = 1.1;

static const struct bench_case *best_on_cpu(const struct result *result,
                                            const struct bench_case *item)
{
    const struct bench_case *best = NULL;
    LIST_EACH (other, &result->cases)
        if (timings_has_times(other) && case_is_on_cpu(&other->spec) &&
            text_equal(other->spec.engine, item->spec.engine) &&
            case_same_task(&other->spec, &item->spec) &&
            (!best || timings_total(other).median < timings_total(best).median))
            best = other;
    return best;
}

struct contest {
    const struct bench_case *last_loss, *first_win, *largest, *largest_on_cpu;
};

/* Rounding changes how many iterations BFGS needs, so it is judged by the time of one. */
static double time_of(const struct bench_case *item)
{
    return item->spec.workload == WORKLOAD_BFGS ? SAMPLE_MEDIAN(item, iteration_s)
                                                : timings_total(item).median;
}

/* A win counts only if it is by a tenth or more, and the device also wins at every larger size. */
static struct contest hold_contest(const struct result *result, const case_series *series)
{
    struct contest contest = {0};
    LIST_EACH (item, series) {
        const struct bench_case *on_cpu = best_on_cpu(result, *item);
        if (!on_cpu)
            continue;
        contest.largest = *item;
        contest.largest_on_cpu = on_cpu;
        if (CLEAR_WIN * time_of(*item) >= time_of(on_cpu)) {
            contest.last_loss = *item;
            contest.first_win = NULL;
        } else if (!contest.first_win) {
            contest.first_win = *item;
        }
    }
    return contest;
}

static const char *rows_of(const struct bench_case *item)
{
    return show_plural((double)item->spec.rows,
                       item->spec.workload == WORKLOAD_BFGS ? "parameter" : "row");
}

static const char *crossover_of(struct contest contest)
{
    if (!contest.first_win)
        return text_format("no size was found from which it beats the best CPU setting, up to %s",
                           rows_of(contest.largest));
    if (!contest.last_loss)
        return text_format("it beats the best CPU setting at every size tried, from %s",
                           rows_of(contest.first_win));
    return text_format("it beats the best CPU setting from %s, and does not at %s",
                       rows_of(contest.first_win), rows_of(contest.last_loss));
}

void explain_crossover(struct result *result, const struct bench_case *main, struct error *error)
{
    if (case_is_on_cpu(&main->spec))
        return;
    case_series series = timings_size_series(result, &main->spec, error);
    struct contest contest = hold_contest(result, &series);
    bool is_bfgs = main->spec.workload == WORKLOAD_BFGS;
    if (contest.largest)
        explain_say(result, main, "crossover", error,
                    "%s%s. At %s it is %s %s, counting %s but not its %s of start-up.",
                    is_bfgs ? "" : text_format("with %zu columns, ", contest.largest->spec.columns),
                    crossover_of(contest), case_shape(&contest.largest->spec),
                    explain_ratio(time_of(contest.largest), time_of(contest.largest_on_cpu)),
                    show_plural(contest.largest_on_cpu->spec.threads, "CPU thread"),
                    is_bfgs ? "an iteration" : "prepare and boost",
                    show_seconds(SAMPLE_MEDIAN(contest.largest, startup_s) +
                                 SAMPLE_MEDIAN(contest.largest, build_s)));
    free(series.items);
}

static void report_idle(struct result *result, const struct bench_case *main, struct error *error)
{
    static const char *const topics[] = {"crossover", "bins", "threads"};
    const char *measured = NULL;
    for (size_t i = 0; i < COUNT_OF(topics); i++) {
        const char *said = explain_recall(result, main, topics[i]);
        measured = said ? text_join(measured, " Also, ", said) : measured;
    }
    const char *advice =
        measured
            ? text_format("Measured here: %s", measured)
            : "Run `treeprobe bench` with this engine and no size flags, to find the size from "
              "which the GPU wins, and what fewer bins or threads give.";
    finding_add(&result->findings,
                (struct finding){"gpu-idle", SEVERITY_WARNING,
                                 text_format("%s keeps the GPU only %s busy at %s, beside %.1f "
                                             "busy CPUs: for the rest it waits for the host.",
                                             case_runner(&main->spec),
                                             show_share(main->profile.gpu_busy_share),
                                             case_shape(&main->spec), main->profile.cpus_used),
                                 advice},
                error);
}

void explain_gpu_use(struct result *result, const struct bench_case *main, struct error *error)
{
    const struct profile *profile = &main->profile;
    if (profile->gpu_unknown)
        explain_say(result, main, "gpu", error, "the GPU's busy share is unknown: %s.",
                    profile->gpu_unknown);
    if (isnan(profile->gpu_busy_share))
        return;
    bool throttled = !text_is_empty(profile->gpu_throttling);
    const char *throttling = profile->gpu_throttling ? "not throttled" : "throttling unknown";
    explain_say(result, main, "gpu", error,
                "while boosting at %s, the GPU is %s busy beside %.1f busy CPUs, takes %s of its "
                "memory, and runs at %s of %s MHz (%s).",
                case_shape(&main->spec), show_share(profile->gpu_busy_share), profile->cpus_used,
                show_bytes(profile->gpu_memory_bytes), show_number(profile->gpu_clock_mhz),
                show_number(profile->gpu_max_clock_mhz),
                throttled ? text_format("throttled by %s", profile->gpu_throttling) : throttling);
    if (profile->gpu_busy_share < IDLE_BELOW_SHARE)
        report_idle(result, main, error);
    if (throttled && profile->gpu_clock_mhz < 0.9 * profile->gpu_max_clock_mhz)
        finding_add(&result->findings,
                    (struct finding){"gpu-throttled", SEVERITY_WARNING,
                                     text_format("Under %s the GPU is held to %s of %s MHz by %s.",
                                                 case_runner(&main->spec),
                                                 show_number(profile->gpu_clock_mhz),
                                                 show_number(profile->gpu_max_clock_mhz),
                                                 profile->gpu_throttling),
                                     "Check its cooling and its power limit."},
                    error);
}
