#include "bench/leak/ledger.h"

#include "base/os/embed.h"
#include "base/text.h"
#include "bench/run/scratch.h"
#include "probes/opencl/loader.h"

#include <CL/cl_icd.h>
#include <dlfcn.h>
#include <stdlib.h>

EMBED_BYTES(ledger_file, LEDGER_FILE);

const char *ledger_path(struct error *error)
{
    static const char *path;
    if (!path)
        path = scratch_memory_file("treeprobe-ledger", ledger_file,
                                   (uintptr_t)ledger_file_end - (uintptr_t)ledger_file, error);
    return path;
}

struct ledger *ledger_find(void)
{
    return dlsym(RTLD_DEFAULT, "treeprobe_ledger");
}

bool ledger_takes_own_calls(const struct case_spec *spec, enum loop_kind kind)
{
    return kind == LOOP_DRIVER || case_runs_only_a_driver(spec);
}

bool ledger_wrap_own_calls(struct error *error)
{
    static cl_icd_dispatch loader;
    struct ledger *ledger = ledger_find();
    if (!opencl_load(error) || !ledger || loader.clFinish)
        return error->kind == ERROR_NONE;
    const cl_icd_dispatch *layer = ledger->layer_over(&loader);
#define SPLICE(name)                                                                               \
    loader.cl##name = cl.name;                                                                     \
    cl.name = layer->cl##name ? layer->cl##name : cl.name;
    OPENCL_FUNCTIONS(SPLICE)
#undef SPLICE
    return true;
}

void ledger_settings(const char *path, bool as_layer, const char *settings[2])
{
    settings[0] = text_format("LD_PRELOAD=%s:%s", path, text_or(getenv("LD_PRELOAD"), ""));
    settings[1] =
        as_layer ? text_format("OPENCL_LAYERS=%s", text_join(getenv("OPENCL_LAYERS"), ":", path))
                 : NULL;
}
