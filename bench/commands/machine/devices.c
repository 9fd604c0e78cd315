#include "bench/commands/machine/devices.h"

#include "base/text.h"
#include "reports/result/schema.h"

#include <stdlib.h>
#include <string.h>

enum pick { NATIVE = 1, OPENCL_GPUS = 2, OTHER_OPENCL = 4, CUDA_IF_THERE = 8, CUDA = 16 };

static const struct {
    const char *word;
    unsigned picks;
    const char *why;
} words[] = {
    {"cpu", NATIVE, "native threads"},
    {"gpu", OPENCL_GPUS | CUDA_IF_THERE, "devices of type GPU only"},
    {"opencl", OPENCL_GPUS | OTHER_OPENCL, "every OpenCL device"},
    {"cuda", CUDA, "for outside engines, if they find one"},
    {"all", NATIVE | OPENCL_GPUS | OTHER_OPENCL | CUDA_IF_THERE, "all of these"},
};

static unsigned picks_of(const char *word)
{
    for (size_t i = 0; i < COUNT_OF(words); i++)
        if (text_equal(words[i].word, word))
            return words[i].picks;
    return 0;
}

/* An id is a family, a hyphen, a type and a number. */
static bool is_device_id(const char *word)
{
    size_t family_length = strspn(word, "abcdefghijklmnopqrstuvwxyz0123456789");
    if (family_length == 0 || word[family_length] != '-')
        return false;
    const char *rest = word + family_length + 1;
    for (const char *const *type = &device_type_names[DEVICE_CPU]; *type; type++)
        if (text_starts_with(rest, *type)) {
            const char *number = rest + strlen(*type);
            return *number && strspn(number, "0123456789") == strlen(number);
        }
    return false;
}

bool device_word_is_valid(const char *word)
{
    return picks_of(word) || is_device_id(word);
}

void devices_for_word(const struct result *result, const char *word, text_list *ids,
                      struct error *error)
{
    bool has_gpu = false;
    LIST_EACH (device, &result->devices)
        has_gpu |= device->type == DEVICE_GPU && !device_why_unusable(device);
    unsigned picks =
        word ? picks_of(word) : NATIVE | CUDA_IF_THERE | (has_gpu ? OPENCL_GPUS : OTHER_OPENCL);
    if (picks & NATIVE)
        text_list_add_once(ids, CPU_DEVICE, error);
    LIST_EACH (device, &result->devices) {
        bool is_picked = picks & (device->type == DEVICE_GPU ? OPENCL_GPUS : OTHER_OPENCL) ||
                         text_equal(device->id, word);
        if (is_picked && !device_why_unusable(device))
            text_list_add_once(ids, device->id, error);
    }
    if (picks & CUDA || (picks & CUDA_IF_THERE && result->has_cuda))
        text_list_add_once(ids, CUDA_DEVICE, error);
}

static void explain_word(struct result *result, const char *word, const char *why,
                         struct error *error)
{
    text_list ids = {0};
    const char *picked = NULL;
    devices_for_word(result, word, &ids, error);
    LIST_EACH (id, &ids)
        picked = text_join(picked, ", ", *id);
    free(ids.items);
    fact_add_text(&result->environment, text_format("picks.%s", text_or(word, "default")),
                  text_format("%s (%s)", text_or(picked, "nothing"), why), error);
}

void devices_explain_words(struct result *result, struct error *error)
{
    explain_word(result, NULL, "the CPU, and the GPUs or else any OpenCL device", error);
    for (size_t i = 0; i < COUNT_OF(words); i++)
        explain_word(result, words[i].word, words[i].why, error);
}

void devices_note_unusable(struct result *result, struct error *error)
{
    LIST_EACH (device, &result->devices) {
        const char *reason = device_why_unusable(device);
        if (reason)
            finding_add(&result->findings,
                        finding_make(FINDING_DEVICE_UNUSABLE,
                                     text_format("%s (%s) is left out: %s.", device->id,
                                                 device->name, reason),
                                     NULL),
                        error);
    }
}
