/* Updates rename devices and list them in another order, so an id alone does not find one again. */
#include "base/text.h"
#include "reports/compare/comparer.h"
#include "reports/compare/hardware.h"

#include <string.h>

/* 0 if they cannot be the same device. */
static int likeness(const struct device *before, const struct device *after)
{
    const char *address = device_pci_address(before);
    bool same_family = before->id && after->id &&
                       strncmp(before->id, after->id, strcspn(before->id, "-") + 1) == 0;
    if (before->type != after->type)
        return 0;
    /* Each sign of sameness outweighs all that follow it. */
    const bool signs[] = {address && text_equal(address, device_pci_address(after)), same_family,
                          text_equal(before->name, after->name), text_equal(before->id, after->id),
                          true};
    int score = 0;
    for (size_t i = 0; i < COUNT_OF(signs); i++)
        score = 2 * score + (signs[i] ? 1 : 0);
    return score;
}

static bool pair_likest(struct pairing *pairing)
{
    struct device_pair *best_pair = NULL;
    const char *best_id = NULL;
    int best = 0;
    for (size_t i = 0; i < pairing->devices.count; i++)
        LIST_EACH (after, &pairing->after->devices) {
            int score = likeness(&pairing->before->devices.items[i], after);
            if (score > best && after->id && !pairing->devices.items[i].after &&
                !device_before(pairing, after->id)) {
                best = score;
                best_pair = &pairing->devices.items[i];
                best_id = after->id;
            }
        }
    if (best_pair)
        best_pair->after = best_id;
    return best_pair != NULL;
}

void pair_devices(struct pairing *pairing, struct error *error)
{
    LIST_EACH (device, &pairing->before->devices) {
        struct device_pair *pair = LIST_ADD(&pairing->devices, error);
        if (!pair)
            return;
        pair->before = text_or(device->id, "?");
    }
    while (pair_likest(pairing))
        continue;
}

const char *device_after(const struct pairing *pairing, const char *id)
{
    LIST_EACH (pair, &pairing->devices)
        if (text_equal(pair->before, id))
            return pair->after;
    return id;
}

const char *device_before(const struct pairing *pairing, const char *id)
{
    LIST_EACH (pair, &pairing->devices)
        if (text_equal(pair->after, id))
            return pair->before;
    return result_device(pairing->after, id) ? NULL : id;
}

const char *other_hardware(const struct pairing *pairing)
{
    const char *sentences = hardware_other_processor(pairing->before, pairing->after);
    LIST_EACH (pair, &pairing->devices) {
        const struct device *before = result_device(pairing->before, pair->before);
        const struct device *after =
            pair->after ? result_device(pairing->after, pair->after) : NULL;
        const char *gpu = before && after ? hardware_other_gpu(before, after) : NULL;
        if (gpu && !text_has(sentences, gpu))
            sentences = text_join(sentences, " ", gpu);
    }
    return sentences;
}

static bool uses_every_cpu(const struct result *result, const struct case_spec *spec)
{
    return spec->threads == fact_number(&result->environment, "cpu.usable");
}

static bool match_but_for_threads(const struct pairing *pairing, const struct case_spec *before,
                                  const struct case_spec *after)
{
    if (!case_same_task(before, after))
        return false;
    struct case_spec moved = *before;
    moved.device = device_after(pairing, before->device);
    return moved.device && case_same_backend(&moved, after);
}

bool specs_match(const struct pairing *pairing, const struct case_spec *before,
                 const struct case_spec *after)
{
    return match_but_for_threads(pairing, before, after) &&
           (!case_uses_threads(before) || before->threads == after->threads);
}

/* A machine that has lost CPUs runs "all of them" under another id. */
const struct bench_case *case_after(const struct pairing *pairing, const struct bench_case *before)
{
    const struct bench_case *on_every_cpu = NULL;
    LIST_EACH (after, &pairing->after->cases) {
        if (specs_match(pairing, &before->spec, &after->spec))
            return after;
        if (uses_every_cpu(pairing->before, &before->spec) &&
            uses_every_cpu(pairing->after, &after->spec) &&
            match_but_for_threads(pairing, &before->spec, &after->spec))
            on_every_cpu = after;
    }
    return on_every_cpu;
}

const struct bench_case *case_before(const struct pairing *pairing, const struct bench_case *after)
{
    LIST_EACH (before, &pairing->before->cases)
        if (specs_match(pairing, &before->spec, &after->spec))
            return before;
    return NULL;
}
