#include "bench/commands/timing/thrift.h"

#include "reports/analysis/timings.h"
#include "reports/compare/calm.h"
#include "reports/compare/compare.h"
#include "reports/result/workload.h"

#include <math.h>

static const double COSTLY_START_UP_S = 0.2;

/* It takes two processes to see whether a library's predictions vary by themselves. */
enum { LEAST_SAMPLES = 2 };

bool thrift_is_costly(const struct bench_case *item)
{
    return !workload_of(&item->spec)->is_users_own &&
           SAMPLE_MEDIAN(item, startup_s) > COSTLY_START_UP_S;
}

bool thrift_was_as_fast(const struct suite *suite, const struct bench_case *before,
                        const struct bench_case *item, sample_figure *figure)
{
    double change = calm_level_of(&suite->result, item, figure).fastest -
                    calm_level_of(suite->baseline, before, figure).fastest;
    return change < log1p(suite->request->threshold);
}

/* A GPU's own work is judged more sharply than the threshold, so it keeps all its rounds. */
bool thrift_has_enough(const struct suite *suite, const struct bench_case *item)
{
    if (!suite->baseline || !suite->request->quick || suite->request->repeats ||
        item->samples.count < LEAST_SAMPLES || !thrift_is_costly(item) ||
        compare_is_gpu_work(&suite->result, &item->spec))
        return false;
    return thrift_was_as_fast(suite, result_case(suite->baseline, item->id), item, sample_time);
}
