#include "bench/run/devices.h"

#include "base/text.h"

#include <fnmatch.h>
#include <stdlib.h>
#include <unistd.h>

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

bool device_word_is_valid(const char *word)
{
    return picks_of(word) ||
           fnmatch("+([a-z0-9])-@(cpu|gpu|accelerator|other)+([0-9])", word, FNM_EXTMATCH) == 0;
}

static void add_once(text_list *ids, const char *id, struct error *error)
{
    LIST_EACH (known, ids)
        if (text_equal(*known, id))
            return;
    const char **added = LIST_ADD(ids, error);
    if (added)
        *added = id;
}

void devices_for_word(const struct result *result, const char *word, text_list *ids,
                      struct error *error)
{
    bool has_gpu = false;
    bool has_nvidia = access("/dev/nvidiactl", F_OK) == 0;
    LIST_EACH (device, &result->devices) {
        has_gpu |= device->type == DEVICE_GPU;
        has_nvidia |= text_starts_with(device->id, "nvidia-gpu");
    }
    unsigned picks =
        word ? picks_of(word) : NATIVE | CUDA_IF_THERE | (has_gpu ? OPENCL_GPUS : OTHER_OPENCL);
    if (picks & NATIVE)
        add_once(ids, CPU_DEVICE, error);
    LIST_EACH (device, &result->devices)
        if (picks & (device->type == DEVICE_GPU ? OPENCL_GPUS : OTHER_OPENCL) ||
            text_equal(device->id, word))
            add_once(ids, device->id, error);
    if (picks & CUDA || (picks & CUDA_IF_THERE && has_nvidia))
        add_once(ids, CUDA_DEVICE, error);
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
