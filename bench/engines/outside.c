#include "bench/engines/outside.h"

#include "base/buffer.h"
#include "base/text.h"
#include "reports/result/workload.h"

const char *outside_open(const struct case_spec *spec, const struct symbol *symbols, size_t count,
                         void *functions, struct error *error)
{
    struct error cause = {0};
    void *handle = library_open(spec->library, symbols, count, functions, &cause);
    if (!handle) {
        error_set(error, ERROR_UNAVAILABLE,
                  "%s did not load (%s); give --engine %s=PATH to its library", spec->engine,
                  cause.message, spec->engine);
        return NULL;
    }
    return library_path(handle);
}

struct memory_need outside_estimate_memory(const struct case_spec *spec)
{
    enum { BYTES_PER_CELL = 4, BYTES_PER_ROW = 64, BYTES_PER_CLASS = 16 };
    double row_bytes = (double)(BYTES_PER_CELL * spec->columns + BYTES_PER_ROW) +
                       (double)spec->training.classes * BYTES_PER_CLASS;
    double bytes = (double)spec->rows * row_bytes;
    return (struct memory_need){.host_bytes = bytes,
                                .device_bytes = case_is_on_cpu(spec) ? 0 : bytes};
}

const char *outside_name_parameters(const struct parameter_name *names,
                                    const struct case_spec *spec)
{
    struct buffer words = {0};
    for (const struct parameter_name *row = names; row->name; row++) {
        const struct parameter *parameter = workload_find_parameter(row->offset);
        const char *value = parameter_show(parameter, parameter_get(spec, parameter));
        buffer_join(&words, " ", text_format("%s=%s", row->name, value));
    }
    return buffer_finish(&words);
}

json_t *outside_settings(const struct vocabulary *vocabulary, const struct case_spec *spec,
                         const char *needed, const char *matched)
{
    json_t *settings = settings_of_user(vocabulary, spec);
    json_t *ours = json_object();
    settings_add_words(ours, needed);
    if (!spec->settings)
        settings_add_words(ours, matched);
    json_object_update_missing(settings, ours);
    json_decref(ours);
    return settings;
}

void outside_describe_trees(struct tree_sizes sizes, struct description *used)
{
    used->trees = sizes.trees;
    used->leaves_per_tree = sizes.leaves / sizes.trees;
    used->depth = sizes.depth;
}
