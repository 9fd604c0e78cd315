#include "bench/commands/check/standing.h"

#include "reports/compare/compare.h"

static bool borrow(struct result *standing, const struct result *input, const char *name,
                   struct error *error)
{
    struct result *added = LIST_ADD(&standing->inputs, error);
    if (added) {
        *added = *input;
        added->name = name;
    }
    return added != NULL;
}

bool standing_open(struct result *standing, const struct suite *suite,
                   const struct result *baseline, struct error *error)
{
    result_begin(standing, RESULT_CHECK);
    standing->started = suite->result.started;
    standing->duration_s = suite->result.duration_s;
    standing->machine = suite->result.machine;
    standing->threshold = suite->request->threshold;
    if (borrow(standing, baseline, "baseline", error) &&
        borrow(standing, &suite->result, "now", error))
        compare_inputs(standing, error);
    return error->kind == ERROR_NONE;
}

void standing_close(struct result *standing)
{
    standing->inputs.count = 0;
    result_free(standing);
}

comparison_list standing_rows(const struct suite *suite, const struct result *baseline,
                              struct error *error)
{
    struct result standing;
    comparison_list rows = {0};
    standing_open(&standing, suite, baseline, error);
    LIST_EACH (row, &standing.comparisons) {
        struct comparison *copy = LIST_ADD(&rows, error);
        if (copy)
            *copy = *row;
    }
    standing_close(&standing);
    return rows;
}
