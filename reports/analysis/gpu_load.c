#include "reports/analysis/gpu_load.h"

void find_gpu_load(struct result *result, struct error *error)
{
    (void)result, (void)error;
}
