#include "bench/engines/outside.h"

#include <string.h>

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

bool outside_next_parameter(char **list, char **name, char **value)
{
    do {
        *value = strsep(list, " ");
        *name = *value ? strsep(value, "=") : NULL;
    } while (*name && !*value);
    return *name != NULL;
}

void outside_describe_trees(struct tree_sizes sizes, struct description *used)
{
    used->trees = sizes.trees;
    used->leaves_per_tree = sizes.leaves / sizes.trees;
    used->depth = sizes.depth;
}
