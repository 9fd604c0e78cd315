#include "bench/commands/leak/ledger_setup.h"

#include "base/os/embed.h"
#include "base/os/library.h"
#include "base/text.h"

#include <stdint.h>

EMBED_BYTES(ledger_file, LEDGER_FILE);

bool ledger_preload(struct environment *environment, bool as_layer, struct error *error)
{
    static const char *path;
    size_t size = (uintptr_t)ledger_file_end - (uintptr_t)ledger_file;
    if (!path)
        path = library_publish("treeprobe-ledger", ledger_file, size, error);
    if (!path)
        return false;
    const char *preloaded = text_or(environment_get(environment, PRELOAD_VARIABLE), "");
    environment_set(environment, PRELOAD_VARIABLE,
                    text_format("%s" PATH_LIST_SEPARATOR "%s", path, preloaded), error);
    const char *layers =
        text_join(environment_get(environment, "OPENCL_LAYERS"), PATH_LIST_SEPARATOR, path);
    if (as_layer)
        environment_set(environment, "OPENCL_LAYERS", layers, error);
    return error->kind == ERROR_NONE;
}
