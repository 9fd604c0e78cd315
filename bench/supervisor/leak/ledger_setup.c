#include "bench/supervisor/leak/ledger_setup.h"

#include "base/os/descriptor.h"
#include "base/os/embed.h"
#include "base/text.h"

#include <stdint.h>

EMBED_BYTES(ledger_file, LEDGER_FILE);

bool ledger_preload(struct environment *environment, bool as_layer, struct error *error)
{
    static int descriptor = NO_DESCRIPTOR;
    size_t size = (uintptr_t)ledger_file_end - (uintptr_t)ledger_file;
    if (descriptor == NO_DESCRIPTOR)
        descriptor = descriptor_open_memory("treeprobe-ledger", ledger_file, size, error);
    if (descriptor == NO_DESCRIPTOR)
        return false;
    const char *path = descriptor_path(descriptor);
    const char *preloaded = text_or(environment_get(environment, "LD_PRELOAD"), "");
    environment_set(environment, "LD_PRELOAD", text_format("%s:%s", path, preloaded), error);
    const char *layers = text_join(environment_get(environment, "OPENCL_LAYERS"), ":", path);
    if (as_layer)
        environment_set(environment, "OPENCL_LAYERS", layers, error);
    return error->kind == ERROR_NONE;
}
