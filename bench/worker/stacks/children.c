#include "bench/worker/stacks/children.h"

#include "base/os/clock.h"
#include "bench/engines/python.h"
#include "bench/worker/common/announce.h"
#include "reports/result/schema.h"

/* The first tally starts the tracing. After the second, a child has replaced what it only holds
 * for a call. What leaks then grows up to the third, and again up to the fourth. */
enum { TALLIES = 4 };

static bool run_cycles(size_t count, struct cycle_call cycle, struct recording *recording,
                       struct error *error)
{
    for (size_t i = 0; i < count; i++, recording->cycles++)
        if (!cycle.run(cycle.context, error))
            return false;
    return true;
}

static bool take_tallies(size_t cycles, struct cycle_call cycle, struct recording *recording,
                         struct error *error)
{
    bool ok = true;
    for (unsigned i = 0; ok && i < TALLIES; i++) {
        ok = run_cycles(i < 2 ? 1 : cycles, cycle, recording, error);
        worker_announce(PHASE_CALL);
        ok = ok && python_do("children.tally", json_array(), error);
    }
    return ok;
}

static void take_origins(json_t *rows, struct recording *recording, struct error *error)
{
    for (size_t i = 0; i < json_array_size(rows); i++) {
        struct origin *origin = record_add(&origin_record, &recording->origins, error);
        if (origin)
            record_from_json(&origin_record, json_array_get(rows, i), origin, error);
    }
    json_decref(rows);
}

bool record_children(const struct recording_job *plan, struct cycle_call cycle,
                     struct recording *recording, struct error *error)
{
    double start = clock_seconds();
    json_t *rows = NULL;
    recording->is_of_children = true;
    if (plan->child_growth > 0 && take_tallies(plan->most_cycles, cycle, recording, error))
        rows =
            python_ask("children.find_growth",
                       json_pack("[If]", (json_int_t)plan->most_cycles, plan->child_growth), error);
    else if (error->kind == ERROR_NONE && run_cycles(plan->most_cycles, cycle, recording, error))
        rows = python_ask("children.find_starter", json_array(), error);
    take_origins(rows, recording, error);
    recording->cycle_s = (clock_seconds() - start) / (double)recording->cycles;
    return error->kind == ERROR_NONE;
}
