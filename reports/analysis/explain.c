#include "reports/analysis/explain.h"

#include "base/text.h"
#include "base/units.h"
#include "reports/result/workload.h"

/* Each topic in turn for all backends.  */
static explain_rule *const tree_rules[] = {
    explain_engine, explain_crossover, explain_threads, explain_quota,
    explain_noise,  explain_bins,      explain_phases,  explain_costs,
    explain_rounds, explain_gpu_use,   explain_anomaly, NULL,
};

static explain_rule *const bfgs_rules[] = {explain_crossover, explain_threads, explain_quota,
                                           explain_noise,     explain_bfgs,    NULL};

static explain_rule *const call_rules[] = {explain_noise, NULL};
static explain_rule *const no_rules[] = {NULL};

static explain_rule *const *const rules_of_workload[] = {
    [WORKLOAD_TREES] = tree_rules,
    [WORKLOAD_BFGS] = bfgs_rules,
    [WORKLOAD_COMMAND] = no_rules,
    [WORKLOAD_CALL] = call_rules,
};

/* All the cases of one result have the same workload. */
void explain_timings(struct result *result, struct error *error)
{
    if (result->cases.count == 0)
        return;
    enum workload_kind workload = result->cases.items[0].spec.workload;
    for (explain_rule *const *rule = rules_of_workload[workload]; *rule; rule++)
        LIST_EACH (item, &result->cases) {
            const struct bench_case *main = timings_main_case_once(result, item);
            if (main)
                (*rule)(result, main, error);
        }
}

void explain_say(struct result *result, const struct bench_case *about, enum topic topic,
                 struct error *error, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    const char *text = text_vformat(format, arguments);
    va_end(arguments);
    if (*text)
        result_explain(result, topic, text_format("%s: %s", case_backend(&about->spec), text),
                       error);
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

const char *explain_size(const struct bench_case *item)
{
    return show_plural(workload_size(&item->spec),
                       text_or(workload_of(&item->spec)->size_noun, "unit"));
}
