#include "reports/analysis/timings.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

struct spread spread_of(double *values, size_t count)
{
    sort_values(values, count);
    return (struct spread){quantile_of(values, count, 0), quantile_of(values, count, 0.5),
                           quantile_of(values, count, 1)};
}

static struct spread spread_of_sums(const struct bench_case *item, const size_t *offsets,
                                    size_t terms)
{
    double values[MAX_SAMPLES];
    size_t count = 0;
    for (size_t i = 0; i < MIN_OF(item->samples.count, MAX_SAMPLES); i++) {
        values[count] = 0;
        for (size_t term = 0; term < terms; term++)
            values[count] += *(const double *)(const void *)((const char *)&item->samples.items[i] +
                                                             offsets[term]);
        count += isnan(values[count]) ? 0 : 1;
    }
    return spread_of(values, count);
}

struct spread timings_spread(const struct bench_case *item, size_t member_offset)
{
    return spread_of_sums(item, &member_offset, 1);
}

struct spread timings_total(const struct bench_case *item)
{
    const size_t offsets[] = {offsetof(struct sample, prepare_s), offsetof(struct sample, boost_s)};
    return spread_of_sums(item, offsets, COUNT_OF(offsets));
}

double sample_time(const struct sample *sample)
{
    return isnan(sample->iteration_s) ? sample->prepare_s + sample->boost_s : sample->iteration_s;
}

struct trimmed timings_log_summary(const struct bench_case *item)
{
    double logs[MAX_SAMPLES];
    size_t count = 0;
    for (size_t i = 0; timings_has_times(item) && i < MIN_OF(item->samples.count, MAX_SAMPLES);
         i++) {
        logs[count] = log(sample_time(&item->samples.items[i]));
        count += isfinite(logs[count]) ? 1 : 0;
    }
    sort_values(logs, count);
    return trimmed_of(logs, count);
}

bool timings_has_times(const struct bench_case *item)
{
    return item->status.outcome == OUTCOME_OK && item->samples.count > 0;
}

static bool is_timed_on(const struct bench_case *item, const struct case_spec *runner)
{
    return timings_has_times(item) && case_same_runner(&item->spec, runner);
}

const struct bench_case *timings_best(const struct result *result, const struct case_spec *runner,
                                      const struct case_spec *task)
{
    const struct bench_case *best = NULL;
    LIST_EACH (item, &result->cases)
        if (case_same_task(&item->spec, task) && is_timed_on(item, runner) &&
            (!best || timings_total(item).median < timings_total(best).median))
            best = item;
    return best;
}

/* The bins count for little: they only break ties. */
static double work_in(const struct case_spec *spec)
{
    const struct training *training = &spec->training;
    return (double)spec->rows * (double)spec->columns *
               MAX_OF(training->trees * training->depth, 1) +
           training->bins / 256.0;
}

const struct bench_case *timings_main_case(const struct result *result,
                                           const struct case_spec *runner)
{
    const struct bench_case *largest = NULL;
    LIST_EACH (item, &result->cases)
        if (is_timed_on(item, runner) &&
            (!largest || work_in(&item->spec) > work_in(&largest->spec)))
            largest = item;
    return largest ? timings_best(result, runner, &largest->spec) : NULL;
}

typedef bool kinship(const struct result *result, const struct bench_case *anchor,
                     const struct bench_case *item);

static bool differs_in_rows(const struct result *result, const struct bench_case *anchor,
                            const struct bench_case *item)
{
    struct case_spec resized = anchor->spec;
    resized.rows = item->spec.rows;
    resized.columns = resized.workload == WORKLOAD_BFGS ? resized.rows : resized.columns;
    return case_same_task(&resized, &item->spec) &&
           item == timings_best(result, &item->spec, &item->spec);
}

static bool differs_in_threads(const struct result *result, const struct bench_case *anchor,
                               const struct bench_case *item)
{
    (void)result;
    return case_same_task(&anchor->spec, &item->spec);
}

static int by_rows_then_threads(const void *left, const void *right)
{
    const struct case_spec *a = &(*(const struct bench_case *const *)left)->spec;
    const struct case_spec *b = &(*(const struct bench_case *const *)right)->spec;
    if (a->rows != b->rows)
        return a->rows < b->rows ? -1 : 1;
    return (a->threads > b->threads) - (a->threads < b->threads);
}

static case_series longest_series(const struct result *result, const struct case_spec *runner,
                                  kinship *is_kin, struct error *error)
{
    const struct bench_case *anchor = NULL;
    size_t longest = 0;
    LIST_EACH (candidate, &result->cases) {
        if (!is_timed_on(candidate, runner))
            continue;
        size_t length = 0;
        LIST_EACH (item, &result->cases)
            length += is_timed_on(item, runner) && is_kin(result, candidate, item);
        if (!anchor || length > longest ||
            (length == longest && work_in(&candidate->spec) > work_in(&anchor->spec))) {
            anchor = candidate;
            longest = length;
        }
    }
    case_series series = {0};
    const size_t item_size = sizeof(const struct bench_case *);
    LIST_EACH (item, &result->cases) {
        bool belongs = anchor && is_timed_on(item, runner) && is_kin(result, anchor, item);
        const struct bench_case **added = belongs ? list_add(&series, item_size, error) : NULL;
        if (added)
            *added = item;
    }
    if (series.count)
        qsort(series.items, series.count, item_size, by_rows_then_threads);
    return series;
}

case_series timings_size_series(const struct result *result, const struct case_spec *runner,
                                struct error *error)
{
    return longest_series(result, runner, differs_in_rows, error);
}

case_series timings_thread_series(const struct result *result, const struct case_spec *runner,
                                  struct error *error)
{
    return longest_series(result, runner, differs_in_threads, error);
}
