#include "reports/result/kind.h"

#include "reports/result/result.h"

const struct result_type result_types[] = {
    [RESULT_OTHER] = {.name = ""},
    [RESULT_RUN] = {.name = "run", .command = "run"},
    [RESULT_PROBE] = {.name = "probe", .command = "probe"},
    [RESULT_VERIFY] = {.name = "verify", .command = "verify"},
    [RESULT_BURN_IN] = {.name = "burn-in", .command = "verify"},
    [RESULT_BENCH] = {.name = "bench", .command = "bench"},
    [RESULT_LEAK] = {.name = "leak", .command = "leak"},
    [RESULT_WATCH] = {.name = "watch", .command = "watch"},
    [RESULT_REPLAY] = {.name = "replay", .command = "replay"},
    [RESULT_CHECK_RUN] = {.name = "check-run", .command = "check"},
    [RESULT_CHECK] = {.name = "check", .command = "check", .compares_sides = true},
    [RESULT_COMPARISON] = {.name = "comparison", .command = "compare", .compares_sides = true},
    [RESULT_AB] = {.name = "ab", .command = "ab", .compares_sides = true},
    [RESULT_BISECTION] = {.name = "bisection", .command = "bisect"},
    [RESULT_SET] = {.name = "set", .command = "report"},
    [RESULT_FLEET] = {.name = "fleet", .command = "compare"},
    {0},
};

enum result_kind kind_of_old_result(const struct result *result)
{
    if (result->machines.count)
        return RESULT_FLEET;
    if (result->burn_ins.count)
        return RESULT_BURN_IN;
    if (result->inputs.count && text_equal(result->command, "check"))
        return RESULT_CHECK;
    for (enum result_kind kind = RESULT_RUN; result_types[kind].name; kind++)
        if (text_equal(result_types[kind].command, result->command))
            return kind;
    return RESULT_OTHER;
}
