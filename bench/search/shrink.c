/* Each size in turn is tried at its least, and then searched between what passed and what failed.
 */
#include "bench/search/shrink.h"

#include "base/os/clock.h"
#include "reports/result/workload.h"

#include <math.h>
#include <stdlib.h>

/* For one parameter that can be shrunk. */
struct search {
    const struct parameter *parameter;
    double passes, fails; /* `passes` is 0 until a value has */
};

typedef LIST(struct search) search_list;

static search_list list_searches(const struct case_spec *spec, struct error *error)
{
    search_list searches = {0};
    EACH_PARAMETER (parameter, workload_of(spec)->parameters) {
        if (parameter->shrinks_to == 0 || (parameter->comes_from_table && spec->data_hash) ||
            (parameter->is_matched && spec->settings))
            continue;
        struct search *search = LIST_ADD(&searches, error);
        if (search)
            *search =
                (struct search){.parameter = parameter, .fails = parameter_get(spec, parameter)};
    }
    return searches;
}

/* The next to try, or 0. Within a fifth is near enough. */
static double next_value(const struct search *search)
{
    double least = search->parameter->shrinks_to;
    if (search->passes == 0)
        return least < search->fails ? least : 0;
    double middle = ceil(sqrt(search->passes * search->fails));
    return middle < search->fails && search->passes < 0.8 * search->fails ? middle : 0;
}

static bool try_value(struct fault_runner runner, struct fault *fault, struct search *search,
                      double value, double *growth, struct error *error)
{
    struct fault smaller = *fault;
    parameter_set(&smaller.spec, search->parameter, value);
    struct sighting seen;
    if (!runner.run(runner.context, &smaller, &seen, error))
        return false;
    if (seen.status.is_put_off) /* it says nothing of this size */
        return true;
    if (seen.verdict != FAULT_IS_THERE) {
        search->passes = value;
        return true;
    }
    *fault = smaller;
    fault->actual = seen.text;
    *growth = seen.figure;
    search->fails = value;
    return true;
}

static void conclude(struct fault *fault, const search_list *searches, bool is_done)
{
    LIST_EACH (search, searches)
        if (search->passes > 0)
            fault_rule_out(fault, "While shrinking, it did not show with %s %.0f.",
                           search->parameter->flag, search->passes);
    if (!is_done)
        fault_rule_out(fault, "Shrinking ran out of time, so a smaller case may show it too.");
}

/* The sizes take turns, so that a short budget still helps each. */
bool fault_shrink(struct fault *fault, struct fault_runner runner, double attempt_s,
                  double deadline, struct error *error)
{
    search_list searches = list_searches(&fault->spec, error);
    double growth = fault->bad;
    size_t idle_turns = 0;
    bool ok = error->kind == ERROR_NONE;
    for (size_t turn = 0;
         ok && idle_turns < searches.count && clock_seconds() + attempt_s < deadline; turn++) {
        struct search *search = &searches.items[turn % searches.count];
        double value = next_value(search);
        idle_turns = value > 0 ? 0 : idle_turns + 1;
        if (value == 0)
            continue;
        double start = clock_seconds();
        ok = try_value(runner, fault, search, value, &growth, error);
        attempt_s = clock_seconds() - start;
    }
    fault->bad = growth;
    conclude(fault, &searches, idle_turns == searches.count);
    free(searches.items);
    return ok;
}
