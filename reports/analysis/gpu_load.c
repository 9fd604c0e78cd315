#include "reports/analysis/gpu_load.h"
#include "reports/analysis/timings.h"

bool gpu_was_shared(const struct bench_case *item)
{
    return SAMPLE_MEDIAN(item, other_gpu_share) >= 0.1;
}

bool gpu_was_ever_shared(const struct result *result, const char *device)
{
    LIST_EACH (item, &result->cases)
        if (text_equal(item->spec.device, device) && gpu_was_shared(item))
            return true;
    return false;
}

void find_gpu_load(struct result *result, struct error *error)
{
    (void)result, (void)error;
}
