#include "reports/analysis/explain.h"

#include "base/text.h"

#include <string.h>

/* Each topic in turn for all runners. The GPU's comes last, as its advice quotes the others. */
static explain_rule *const tree_rules[] = {
    explain_engine, explain_crossover, explain_threads, explain_quota,  explain_noise,
    explain_bins,   explain_phases,    explain_costs,   explain_rounds, explain_gpu_use,
    NULL,
};

static explain_rule *const bfgs_rules[] = {explain_crossover, explain_threads, explain_quota,
                                           explain_noise,     explain_bfgs,    NULL};

void explain_timings(struct result *result, struct error *error)
{
    bool is_bfgs = result->cases.count && result->cases.items[0].spec.workload == WORKLOAD_BFGS;
    for (explain_rule *const *rule = is_bfgs ? bfgs_rules : tree_rules; *rule; rule++)
        LIST_EACH (item, &result->cases) {
            const struct bench_case *main = timings_main_case_once(result, item);
            if (main)
                (*rule)(result, main, error);
        }
}

void explain_say(struct result *result, const struct bench_case *about, const char *topic,
                 struct error *error, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    const char *text = text_vformat(format, arguments);
    va_end(arguments);
    struct explanation *added = LIST_ADD(&result->explanations, error);
    if (added)
        *added =
            (struct explanation){topic, text_format("%s: %s", case_runner(&about->spec), text)};
}

const char *explain_recall(const struct result *result, const struct bench_case *about,
                           const char *topic)
{
    const char *prefix = text_format("%s: ", case_runner(&about->spec));
    LIST_EACH (explanation, &result->explanations)
        if (text_equal(explanation->topic, topic) && text_starts_with(explanation->text, prefix))
            return explanation->text + strlen(prefix);
    return NULL;
}

const char *explain_ratio(double seconds, double other_seconds)
{
    const double alike = 1.1;
    if (seconds * alike < other_seconds)
        return text_format("%.1f times as fast as", other_seconds / seconds);
    if (seconds > other_seconds * alike)
        return text_format("%.1f times as slow as", seconds / other_seconds);
    return "about as fast as";
}
