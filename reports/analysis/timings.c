#include "reports/analysis/timings.h"

#include "reports/result/workload.h"

#include <math.h>
#include <stdlib.h>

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

double timings_median(const struct bench_case *item)
{
    double times[MAX_SAMPLES];
    size_t count = MIN_OF(item->samples.count, MAX_SAMPLES);
    for (size_t i = 0; i < count; i++)
        times[i] = sample_time(&item->samples.items[i]);
    return spread_of(times, count).median;
}

struct summary timings_summary(const struct bench_case *item, sample_figure *figure)
{
    double values[MAX_SAMPLES];
    size_t count = timings_has_times(item) ? MIN_OF(item->samples.count, MAX_SAMPLES) : 0;
    for (size_t i = 0; i < count; i++)
        values[i] = figure(&item->samples.items[i]);
    return summary_of(values, count);
}

bool timings_has_times(const struct bench_case *item)
{
    return item->status.outcome == OUTCOME_OK && item->samples.count > 0;
}

bool timings_look_cached(const struct bench_case *item)
{
    const double least_first_s = 1e-3;
    const double least_factor = 1000;
    return item->spec.workload == WORKLOAD_CALL && timings_has_times(item) &&
           SAMPLE_MEDIAN(item, build_s) > fmax(least_first_s, least_factor * timings_median(item));
}

bool timings_skip_the_work(const struct bench_case *item)
{
    const double no_work_s = 2e-5;
    return timings_look_cached(item) && timings_median(item) < no_work_s;
}

static bool is_timed_on(const struct bench_case *item, const struct case_spec *backend)
{
    return timings_has_times(item) && case_same_backend(&item->spec, backend);
}

const struct bench_case *timings_best(const struct result *result, const struct case_spec *backend,
                                      const struct case_spec *task)
{
    const struct bench_case *best = NULL;
    LIST_EACH (item, &result->cases)
        if (case_same_task(&item->spec, task) && is_timed_on(item, backend) &&
            (!best || timings_total(item).median < timings_total(best).median))
            best = item;
    return best;
}

static double work_in(const struct case_spec *spec)
{
    return workload_of(spec)->amount_of_work(spec);
}

bool timings_begins_backend(const struct result *result, const struct bench_case *item)
{
    for (const struct bench_case *earlier = result->cases.items; earlier < item; earlier++)
        if (case_same_backend(&earlier->spec, &item->spec))
            return false;
    return true;
}

const struct bench_case *timings_main_case_once(const struct result *result,
                                                const struct bench_case *item)
{
    return timings_begins_backend(result, item) ? timings_main_case(result, &item->spec) : NULL;
}

const struct bench_case *timings_main_case(const struct result *result,
                                           const struct case_spec *backend)
{
    const struct bench_case *largest = NULL;
    LIST_EACH (item, &result->cases)
        if (is_timed_on(item, backend) && !item->spec.is_long &&
            (!largest || work_in(&item->spec) > work_in(&largest->spec)))
            largest = item;
    return largest ? timings_best(result, backend, &largest->spec) : NULL;
}

typedef bool series_test(const struct case_spec *a, const struct case_spec *b);

static bool differ_only_in_size(const struct case_spec *a, const struct case_spec *b)
{
    struct case_spec resized = *a;
    if (workload_size(a) > 0)
        parameter_set(&resized, workload_of(a)->parameters, workload_size(b));
    return case_same_task(&resized, b);
}

static int by_size_then_threads(const void *left, const void *right)
{
    const struct case_spec *a = &(*(const struct bench_case *const *)left)->spec;
    const struct case_spec *b = &(*(const struct bench_case *const *)right)->spec;
    if (workload_size(a) != workload_size(b))
        return workload_size(a) < workload_size(b) ? -1 : 1;
    return (a->threads > b->threads) - (a->threads < b->threads);
}

/* Empty unless `first` is the first case of its series. A series of sizes has each at its best. */
static case_series series_from(const struct result *result, const struct bench_case *first,
                               series_test *in_one_series, struct error *error)
{
    case_series series = {0};
    LIST_EACH (item, &result->cases) {
        if (!in_one_series(&first->spec, &item->spec) || !is_timed_on(item, &first->spec))
            continue;
        if (item < first)
            break;
        bool belongs = in_one_series != differ_only_in_size ||
                       item == timings_best(result, &item->spec, &item->spec);
        const struct bench_case **added =
            belongs ? list_add(&series, sizeof(const struct bench_case *), error) : NULL;
        if (added)
            *added = item;
    }
    if (series.count)
        qsort(series.items, series.count, sizeof(const struct bench_case *), by_size_then_threads);
    return series;
}

static bool is_better(case_series series, case_series other)
{
    if (series.count != other.count || series.count == 0)
        return series.count > other.count;
    return work_in(&series.items[series.count - 1]->spec) >
           work_in(&other.items[other.count - 1]->spec);
}

static case_series longest_series(const struct result *result, const struct case_spec *backend,
                                  series_test *in_one_series, struct error *error)
{
    case_series longest = {0};
    LIST_EACH (first, &result->cases) {
        case_series series = is_timed_on(first, backend)
                                 ? series_from(result, first, in_one_series, error)
                                 : (case_series){0};
        if (is_better(series, longest)) {
            free(longest.items);
            longest = series;
        } else {
            free(series.items);
        }
    }
    return longest;
}

case_series timings_size_series(const struct result *result, const struct case_spec *backend,
                                struct error *error)
{
    return longest_series(result, backend, differ_only_in_size, error);
}

case_series timings_thread_series(const struct result *result, const struct case_spec *backend,
                                  struct error *error)
{
    return longest_series(result, backend, case_same_task, error);
}
