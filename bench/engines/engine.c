#include "bench/engines/engine.h"

#include "base/text.h"

#include <stdlib.h>
#include <string.h>

const struct engine *const outside_engines[] = {&xgboost_engine, &lightgbm_engine, &catboost_engine,
                                                &sklearn_engine, NULL};

const struct engine *engine_find(const char *name, struct error *error)
{
    if (text_equal(reference_engine.name, name))
        return &reference_engine;
    const char *names = reference_engine.name;
    for (const struct engine *const *engine = outside_engines; *engine; engine++) {
        if (text_equal((*engine)->name, name))
            return *engine;
        names = text_join(names, ", ", (*engine)->name);
    }
    error_set(error, ERROR_USAGE,
              "there is no engine \"%s\"; there are %s, or the path of a plug-in", name, names);
    return NULL;
}

bool engine_can_use(const struct engine *engine, const char *device)
{
    if (text_equal(device, CUDA_DEVICE))
        return engine->runs_on_cuda;
    return text_equal(device, CPU_DEVICE) ? engine->runs_on_cpu : engine->runs_on_opencl;
}

bool engine_word_is_plugin(const char *word)
{
    return strcspn(word, "/.") < strcspn(word, "=");
}

const struct engine *engine_for(const struct case_spec *spec, struct error *error)
{
    return spec->is_plugin ? &plugin_engine : engine_find(spec->engine, error);
}

bool engine_runs_in_python(const struct case_spec *spec)
{
    for (const struct engine *const *engine = outside_engines; *engine; engine++)
        if (text_equal((*engine)->name, spec->engine))
            return (*engine)->runs_in_python && !spec->is_plugin;
    return false;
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
