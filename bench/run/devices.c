#include "bench/run/devices.h"

#include "bench/engines/engine.h"
#include "reports/result/text.h"

#include <fnmatch.h>
#include <unistd.h>

enum pick { NATIVE = 1, OPENCL_GPUS = 2, OTHER_OPENCL = 4, CUDA_IF_THERE = 8, CUDA = 16 };

static const struct {
    const char *word;
    unsigned picks;
} words[] = {
    {"cpu", NATIVE},
    {"gpu", OPENCL_GPUS | CUDA_IF_THERE},
    {"opencl", OPENCL_GPUS | OTHER_OPENCL},
    {"cuda", CUDA},
    {"all", NATIVE | OPENCL_GPUS | OTHER_OPENCL | CUDA_IF_THERE},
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
        has_gpu |= text_equal(device->type, "gpu");
        has_nvidia |= text_starts_with(device->id, "nvidia-gpu");
    }
    unsigned picks =
        word ? picks_of(word) : NATIVE | CUDA_IF_THERE | (has_gpu ? OPENCL_GPUS : OTHER_OPENCL);
    if (picks & NATIVE)
        add_once(ids, CPU_DEVICE, error);
    LIST_EACH (device, &result->devices)
        if (picks & (text_equal(device->type, "gpu") ? OPENCL_GPUS : OTHER_OPENCL) ||
            text_equal(device->id, word))
            add_once(ids, device->id, error);
    if (picks & CUDA || (picks & CUDA_IF_THERE && has_nvidia))
        add_once(ids, CUDA_DEVICE, error);
}
