#include "bench/worker/common/refusal.h"

#include "bench/worker/common/announce.h"

#include <string.h>

static bool trains(const struct engine *engine, const struct case_spec *spec,
                   const struct table *table, const struct training *training)
{
    struct error error = {0};
    worker_announce(PHASE_WARM_UP);
    void *state = engine->open(spec, NULL, &error);
    if (!state)
        return false;
    bool ok = engine->load(state, table, training, &error) &&
              engine->boost(state, training->trees, &error);
    engine->unload(state);
    engine->close(state);
    return ok;
}

/* XGBoost follows its reason with a stack trace. */
static const char *without_stack(const char *message)
{
    const char *stack = strstr(message, "Stack trace:");
    size_t length = stack ? (size_t)(stack - message) : strlen(message);
    while (length > 0 && strchr(" \n.", message[length - 1]))
        length--;
    return text_part(message, length);
}

void refusal_recognise(const struct engine *engine, const struct case_spec *spec,
                       const struct table *table, const struct training *training,
                       struct error *error)
{
    if (error->kind != ERROR_FAILED || !engine->vocabulary || !case_has_users_settings(spec))
        return;
    struct case_spec control = *spec;
    control.device = CPU_DEVICE;
    if (!case_is_on_cpu(spec) && trains(engine, &control, table, training))
        return;
    control.settings = control.engine_parameters = control.categories = NULL;
    control.own_depth = control.own_bins = 0;
    if (!trains(engine, &control, table, training))
        return;
    const char *reason = without_stack(error->message);
    const char *given = spec->settings ? "the settings of --params" : NULL;
    if (spec->engine_parameters)
        given = text_join(given, " with ", spec->engine_parameters);
    *error = (struct error){0};
    error_set(error, ERROR_USAGE, "%s does not accept %s. It says: %s", engine->vocabulary->library,
              given, reason);
}
