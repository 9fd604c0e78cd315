#include "bench/worker/stacks/holders.h"

#include "base/text.h"
#include "bench/engines/python.h"
#include "bench/worker/common/announce.h"
#include "reports/result/schema.h"

#include <math.h>
#include <stdlib.h>

/* A count cannot show progress, and the user's data may be a hundred million objects. */
static const double LONGEST_COUNT_S = 300;

bool holders_count(struct error *error)
{
    worker_announce_long(PHASE_CALL, LONGEST_COUNT_S);
    return python_do("holders.count_first", json_array(), error);
}

bool holders_find_growth(size_t cycles, struct recording *recording, struct error *error)
{
    worker_announce_long(PHASE_CALL, LONGEST_COUNT_S);
    json_t *rows = python_ask("holders.find_growth", json_pack("[I]", (json_int_t)cycles), error);
    for (size_t i = 0; i < json_array_size(rows); i++) {
        struct kept_objects *kept = record_add(&kept_objects_record, &recording->objects, error);
        if (kept)
            record_from_json(&kept_objects_record, json_array_get(rows, i), kept, error);
    }
    json_decref(rows);
    return error->kind == ERROR_NONE;
}

static const char *text_of(const json_t *variable, const char *key)
{
    return text_copy(json_string_value(json_object_get(variable, key)));
}

static void set_holder(struct site *site, const json_t *variable)
{
    const json_t *calls = json_object_get(variable, "calls_to_fill");
    site->cycles_to_fill = json_is_number(calls) ? json_number_value(calls) : (double)NAN;
    site->variable = text_of(variable, "name");
    site->package = text_of(variable, "package");
    for (enum holding kind = HELD_BY_USER; holding_names[kind]; kind++)
        if (text_equal(text_of(variable, "kind"), holding_names[kind]))
            site->holding = kind;
}

bool holders_release(tally *growth, size_t cycles, const struct ledger_recorder *recorder,
                     struct error *error)
{
    json_t *variables = python_ask("holders.list_holders", json_array(), error);
    tally before = {0};
    tally after = {0};
    bool ok = variables && tally_take(&before, recorder, error);
    for (size_t i = 0; ok && i < json_array_size(variables); i++) {
        const json_t *variable = json_array_get(variables, i);
        worker_announce(PHASE_CALL);
        ok =
            python_do("holders.release", json_incref(json_object_get(variable, "holder")), error) &&
            tally_take(&after, recorder, error);
        LIST_EACH (site, growth) {
            double freed = tally_find(&before, site).bytes - tally_find(&after, site).bytes;
            if (ok && !site->holding && freed >= site->bytes * (double)cycles / 2)
                set_holder(site, variable);
        }
    }
    free(before.items);
    free(after.items);
    json_decref(variables);
    return ok;
}
