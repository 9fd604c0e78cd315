#include "bench/engines/engine.h"

#include "base/text.h"

#include <stdlib.h>
#include <string.h>

static const struct engine *const engines[] = {&reference_engine, &xgboost_engine,
                                               &lightgbm_engine};

const struct engine *engine_find(const char *name, struct error *error)
{
    const char *names = "";
    for (size_t i = 0; i < COUNT_OF(engines); i++) {
        if (text_equal(engines[i]->name, name))
            return engines[i];
        names = text_join(names, ", ", engines[i]->name);
    }
    error_set(error, ERROR_USAGE,
              "there is no engine \"%s\"; there are %s, or the path of a plug-in", name, names);
    return NULL;
}

bool engine_word_is_plugin(const char *word)
{
    return strcspn(word, "/.") < strcspn(word, "=");
}

const struct engine *engine_for(const struct case_spec *spec, struct error *error)
{
    return spec->is_plugin ? &plugin_engine : engine_find(spec->engine, error);
}

double *predictions_reserve(struct predictions *predictions, size_t rows, size_t per_row,
                            struct error *error)
{
    if (!predictions->values || rows * per_row > predictions->room) {
        free(predictions->values);
        predictions->room = rows * per_row;
        predictions->values = allocate(predictions->room, sizeof(double), error);
    }
    predictions->per_row = per_row;
    return predictions->values;
}
