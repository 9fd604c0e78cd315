#include "base/text.h"
#include "base/units.h"
#include "reports/analysis/checks.h"
#include "reports/analysis/explain.h"

#include <math.h>

double bfgs_update_bandwidth(const struct bench_case *item)
{
    double elements = (double)item->spec.unknowns * (double)item->spec.unknowns;
    return 2 * sizeof(double) * elements / SAMPLE_MEDIAN(item, update_s);
}

void explain_bfgs(struct result *result, const struct bench_case *main, struct error *error)
{
    double bandwidth = bfgs_update_bandwidth(main);
    double peak = check_value(result, main->spec.device, "peak.bandwidth");
    explain_say(result, main, TOPIC_BANDWIDTH, error,
                "at %s an iteration takes %s. Its update reads and writes the matrix at %s%s.",
                case_shape(&main->spec), show_seconds(SAMPLE_MEDIAN(main, iteration_s)),
                show_quantity(bandwidth, "B/s"),
                isnan(peak)
                    ? ""
                    : text_format(". That is %s of the memory bandwidth measured in this run, %s",
                                  show_share(bandwidth / peak), show_quantity(peak, "B/s")));
}
