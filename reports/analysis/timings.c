#include "reports/analysis/timings.h"

#include <math.h>
#include <stdlib.h>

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

bool timings_begins_runner(const struct result *result, const struct bench_case *item)
{
    for (const struct bench_case *earlier = result->cases.items; earlier < item; earlier++)
        if (case_same_runner(&earlier->spec, &item->spec))
            return false;
    return true;
}

const struct bench_case *timings_main_case_once(const struct result *result,
                                                const struct bench_case *item)
{
    return timings_begins_runner(result, item) ? timings_main_case(result, &item->spec) : NULL;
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

typedef bool kinship(const struct case_spec *a, const struct case_spec *b);

static bool differ_in_rows(const struct case_spec *a, const struct case_spec *b)
{
    struct case_spec resized = *a;
    resized.rows = b->rows;
    resized.columns = resized.workload == WORKLOAD_BFGS ? resized.rows : resized.columns;
    return case_same_task(&resized, b);
}

static int by_rows_then_threads(const void *left, const void *right)
{
    const struct case_spec *a = &(*(const struct bench_case *const *)left)->spec;
    const struct case_spec *b = &(*(const struct bench_case *const *)right)->spec;
    if (a->rows != b->rows)
        return a->rows < b->rows ? -1 : 1;
    return (a->threads > b->threads) - (a->threads < b->threads);
}

/* Empty unless `first` is the first of its kin. A series of sizes has each at its best. */
static case_series series_from(const struct result *result, const struct bench_case *first,
                               kinship *are_kin, struct error *error)
{
    case_series series = {0};
    LIST_EACH (item, &result->cases) {
        if (!are_kin(&first->spec, &item->spec) || !is_timed_on(item, &first->spec))
            continue;
        if (item < first)
            break;
        bool belongs =
            are_kin != differ_in_rows || item == timings_best(result, &item->spec, &item->spec);
        const struct bench_case **added =
            belongs ? list_add(&series, sizeof(const struct bench_case *), error) : NULL;
        if (added)
            *added = item;
    }
    if (series.count)
        qsort(series.items, series.count, sizeof(const struct bench_case *), by_rows_then_threads);
    return series;
}

static bool is_better(case_series series, case_series other)
{
    if (series.count != other.count || series.count == 0)
        return series.count > other.count;
    return work_in(&series.items[series.count - 1]->spec) >
           work_in(&other.items[other.count - 1]->spec);
}

static case_series longest_series(const struct result *result, const struct case_spec *runner,
                                  kinship *are_kin, struct error *error)
{
    case_series longest = {0};
    LIST_EACH (first, &result->cases) {
        case_series series = is_timed_on(first, runner) ? series_from(result, first, are_kin, error)
                                                        : (case_series){0};
        bool wins = is_better(series, longest);
        free(wins ? longest.items : series.items);
        longest = wins ? series : longest;
    }
    return longest;
}

case_series timings_size_series(const struct result *result, const struct case_spec *runner,
                                struct error *error)
{
    return longest_series(result, runner, differ_in_rows, error);
}

case_series timings_thread_series(const struct result *result, const struct case_spec *runner,
                                  struct error *error)
{
    return longest_series(result, runner, case_same_task, error);
}
