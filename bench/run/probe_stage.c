#include "base/text.h"
#include "base/units.h"
#include "bench/run/devices.h"
#include "bench/run/drivers.h"
#include "bench/run/plan.h"
#include "probes/host/gpus.h"
#include "probes/host/host.h"
#include "reports/analysis/findings.h"

/* Little available memory is only a busy machine. A limit far below the RAM is a surprise. */
static void find_memory_limit(struct suite *suite, struct error *error)
{
    enum { USUAL_COLUMNS = 28 };
    const fact_list *host = &suite->result.environment;
    double usable = fact_number(host, "memory.usable");
    if (!(usable < fact_number(host, "memory.available") / 2))
        return;
    struct case_spec spec = {.engine = REFERENCE_ENGINE,
                             .device = CPU_DEVICE,
                             .threads = suite_usable_cpus(suite),
                             .columns = USUAL_COLUMNS,
                             .training = {.trees = 100, .depth = 6, .bins = MAX_BINS}};
    finding_add(&suite->result.findings,
                (struct finding){"memory-limit", SEVERITY_NOTE,
                                 text_format("The machine has %s of memory, but %s leaves this "
                                             "process %s. At %d columns, up to %zu rows fit.",
                                             show_bytes(fact_number(host, "memory.total")),
                                             fact_text(host, "memory.bound_by"), show_bytes(usable),
                                             USUAL_COLUMNS, plan_rows_that_fit(&spec, usable)),
                                 "Raise that limit for larger tables."},
                error);
}

bool stage_probe(struct suite *suite, struct error *error)
{
    struct result *result = &suite->result;
    if (!host_probe("", &result->environment, error) || !drivers_probe(suite, error))
        return false;
    gpus_probe("", result, error);
    devices_explain_words(result, error);
    find_host_limits(result, error);
    find_memory_limit(suite, error);
    return error->kind == ERROR_NONE;
}
