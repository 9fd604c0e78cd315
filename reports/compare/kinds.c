#include "reports/compare/kinds.h"

#include "base/text.h"
#include "reports/compare/hardware.h"

#include <stdlib.h>
#include <string.h>

/* The processor or the GPU of a machine. */
struct part {
    const char *(*name)(const struct result *result); /* NULL if it has none */
    bool (*is_same)(const struct result *a, const struct result *b);
};

static const char *name_processor(const struct result *result)
{
    return text_or(fact_text(&result->environment, "cpu.model"), "an unknown CPU");
}

static bool is_same_processor(const struct result *a, const struct result *b)
{
    return !hardware_other_processor(a, b);
}

static const struct device *first_gpu(const struct result *result)
{
    LIST_EACH (device, &result->devices)
        if (device->type == DEVICE_GPU && !device_why_unusable(device))
            return device;
    return NULL;
}

/* Mesa adds versions, as in "AMD Radeon RX 6800 (navi21, LLVM 15.0.6, DRM 3.49, 6.1.0-13-amd64)".
 */
static const char *name_gpu(const struct result *result)
{
    const struct device *gpu = first_gpu(result);
    if (!gpu)
        return NULL;
    const char *name = text_or(gpu->name, "a GPU");
    const char *versions = strstr(name, " (");
    return text_has(versions, "DRM ") ? text_part(name, (size_t)(versions - name)) : name;
}

static bool is_same_gpu(const struct result *a, const struct result *b)
{
    return !hardware_other_gpu(first_gpu(a), first_gpu(b));
}

/* Like parts get the name of the first. Unlike ones of one name get a number. */
static void name_parts(const struct result_set *set, struct part part, const char **names,
                       struct error *error)
{
    LIST(size_t) firsts = {0};
    for (size_t i = 0; i < set->count; i++) {
        const char *own = part.name(&set->results[i]);
        size_t namesakes = 0;
        LIST_EACH (first, &firsts) {
            if (own && !names[i] && part.is_same(&set->results[*first], &set->results[i]))
                names[i] = names[*first];
            namesakes += text_equal(part.name(&set->results[*first]), own);
        }
        if (!own || names[i])
            continue;
        names[i] = namesakes ? text_format("%s (model %zu)", own, namesakes + 1) : own;
        size_t *added = LIST_ADD(&firsts, error);
        if (added)
            *added = i;
    }
    free(firsts.items);
}

/* A machine that has lost its GPU still belongs with the many like it. */
static const char *usual_gpu(size_t count, const char *const *cpus, const char *const *gpus,
                             size_t index)
{
    const char *gpu = NULL;
    size_t having = 0;
    size_t lacking = 0;
    for (size_t other = 0; other < count; other++) {
        if (!text_equal(cpus[other], cpus[index]))
            continue;
        gpu = text_or(gpus[other], gpu);
        having += gpus[other] != NULL;
        lacking += gpus[other] == NULL;
    }
    return result_set_is_usual(having, lacking) ? gpu : NULL;
}

bool kinds_name(struct result_set *set, struct error *error)
{
    const char **cpus = allocate(2 * set->count, sizeof *cpus, error);
    if (!cpus)
        return false;
    const char **gpus = cpus + set->count;
    name_parts(set, (struct part){.name = name_processor, .is_same = is_same_processor}, cpus,
               error);
    name_parts(set, (struct part){.name = name_gpu, .is_same = is_same_gpu}, gpus, error);
    for (size_t i = 0; i < set->count; i++) {
        const char *gpu = gpus[i] ? gpus[i] : usual_gpu(set->count, cpus, gpus, i);
        set->kinds[i] = gpu ? text_format("%s with %s", cpus[i], gpu) : cpus[i];
    }
    free(cpus);
    return error->kind == ERROR_NONE;
}
