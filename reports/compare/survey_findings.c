/* What stands out among many results. It describes; `compare` gives verdicts. */
#include "base/text.h"
#include "reports/compare/names.h"
#include "reports/compare/parts.h"
#include "reports/compare/survey.h"

#include <math.h>

enum { LEAST_PEERS = 4 };

static const double ODD_IN_DEVIATIONS = 5, LEAST_ODD_RATIO = 1.1;

static const char *differences(const struct result *usual, const struct result *unusual,
                               struct error *error)
{
    struct result summary = {0};
    compare_environments(usual, unusual, &summary, error);
    const char *suspects = name_suspects(&summary);
    result_free(&summary);
    double shift = drift_between(usual, 1, unusual, error).shift;
    const char *controls = fabs(shift) > log(LEAST_ODD_RATIO)
                               ? text_format(" The controls took %.2f times as long, so the "
                                             "machine itself was in another state.",
                                             exp(shift))
                               : "";
    return text_format("%s%s Run `treeprobe compare` on %s and %s for a verdict.",
                       suspects ? text_format("Suspects: %s.", suspects)
                                : "Nothing that treeprobe records differs.",
                       controls, text_or(usual->name, "?"), text_or(unusual->name, "?"));
}

static void find_step(struct result *summary, const struct trend *trend, size_t step,
                      const char *track, struct error *error)
{
    const struct result *before = &summary->inputs.items[trend->results[step - 1]];
    const struct result *after = &summary->inputs.items[trend->results[step]];
    double ratio = exp(trend->levels[step] - trend->levels[step - 1]);
    size_t first = step - 1;
    while (first > 0 && !trend->steps[first])
        first--;
    finding_add(
        &summary->findings,
        (struct finding){
            "step", ratio > 1 ? SEVERITY_WARNING : SEVERITY_NOTE,
            text_format(
                "From %s (%s) on, %s takes %.2f times as long as in the %zu results before.",
                text_or(after->name, "?"), text_or(after->started, "?"), track, ratio,
                step - first),
            differences(before, after, error)},
        error);
}

static void find_odd_ones(struct result *summary, const struct trend *trend, const char *track,
                          struct error *error)
{
    struct names names = {0};
    size_t oddest = 0;
    size_t plainest = 0;
    double offsets[2] = {INFINITY, 0};
    for (size_t i = 0; i < trend->count; i++) {
        double offset = trend->scores[i].value - trend->levels[i];
        if (fabs(offset) > fmax(ODD_IN_DEVIATIONS * trend->noise, log(LEAST_ODD_RATIO)))
            names_add(&names,
                      text_format("%s (%.2f)",
                                  text_or(summary->inputs.items[trend->results[i]].name, "?"),
                                  exp(offset)));
        plainest = fabs(offset) < offsets[0] ? trend->results[i] : plainest;
        oddest = fabs(offset) > offsets[1] ? trend->results[i] : oddest;
        offsets[0] = fmin(offsets[0], fabs(offset));
        offsets[1] = fmax(offsets[1], fabs(offset));
    }
    if (names.count)
        finding_add(&summary->findings,
                    (struct finding){"odd-one-out", SEVERITY_WARNING,
                                     text_format("Among %zu results of like hardware, the time of "
                                                 "%s stands out in: %s. The usual time is 1.",
                                                 trend->count, track, names_show(names)),
                                     differences(&summary->inputs.items[plainest],
                                                 &summary->inputs.items[oddest], error)},
                    error);
}

static bool lacks_times(const struct survey *survey, const struct track *track, size_t index)
{
    LIST_EACH (task, &survey->tasks)
        if (&survey->tracks.items[task->track] == track && !isnan(task->times[index].value))
            return false;
    return !survey->results[index].partial;
}

static void find_missing(struct result *summary, const struct survey *survey, const char *kind,
                         const struct track *track, size_t having, struct error *error)
{
    struct names names = {0};
    for (size_t i = 0; i < survey->count; i++)
        if (text_equal(survey->kinds[i], kind) && lacks_times(survey, track, i))
            names_add(&names, survey->results[i].name);
    if (names.count && survey_is_usual(having, names.count))
        finding_add(
            &summary->findings,
            (struct finding){
                "odd-one-out", SEVERITY_WARNING,
                text_format(
                    "%zu results of like hardware have times for %s, and these have none: %s.",
                    having, track->name, names_show(names)),
                "Run `treeprobe probe` there."},
            error);
}

static void say_range(struct result *summary, const struct survey *survey,
                      const struct track *track, struct error *error)
{
    const struct score *fastest = NULL;
    const struct score *slowest = NULL;
    for (const struct score *score = track->scores; score < track->scores + survey->count; score++)
        if (!isnan(score->value)) {
            fastest = !fastest || score->value < fastest->value ? score : fastest;
            slowest = !slowest || score->value > slowest->value ? score : slowest;
        }
    struct explanation *added = fastest != slowest ? LIST_ADD(&summary->explanations, error) : NULL;
    if (!added)
        return;
    double gap = slowest->value - fastest->value;
    *added = (struct explanation){
        "range",
        text_format("%s: %s is the fastest, %.2f times as fast as %s, the slowest.%s", track->name,
                    text_or(survey->results[fastest - track->scores].name, "?"), exp(gap),
                    text_or(survey->results[slowest - track->scores].name, "?"),
                    gap < 2 * hypot(fastest->error, slowest->error) ? " That is within their noise."
                                                                    : "")};
}

static void examine_kind(struct result *summary, const struct survey *survey, const char *kind,
                         struct error *error)
{
    LIST_EACH (track, &survey->tracks) {
        struct trend trend;
        if (trend_open(&trend, survey, kind, (size_t)(track - survey->tracks.items), error)) {
            for (size_t i = 1; i < trend.count; i++)
                if (trend.steps[i])
                    find_step(summary, &trend, i, track->name, error);
            if (trend.count >= LEAST_PEERS)
                find_odd_ones(summary, &trend, track->name, error);
            find_missing(summary, survey, kind, track, trend.count, error);
        }
        trend_close(&trend);
    }
}

void survey_conclude(struct result *summary, struct error *error)
{
    struct survey survey;
    if (survey_open(&survey, summary, error)) {
        survey_find_faults(summary, &survey, error);
        for (size_t i = 0; i < survey.count; i++)
            if (survey_begins_kind(&survey, i))
                examine_kind(summary, &survey, survey.kinds[i], error);
        LIST_EACH (track, &survey.tracks)
            say_range(summary, &survey, track, error);
    }
    survey_close(&survey);
}
