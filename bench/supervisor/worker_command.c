#include "bench/supervisor/worker_command.h"

#include "base/os/embed.h"
#include "base/os/file.h"
#include "base/os/library.h"

#include <stdint.h>

EMBED_BYTES(worker_library, PYTHON_WORKER_FILE);

struct library_list {
    text_list *paths;
    struct error *error;
};

/* The archives bring these along, in a folder that the interpreter does not search. */
static void add_if_needed(void *context, const char *path, const char *build_id)
{
    static const char *const needed[] = {"libcsv.", "libhwloc.", "libjansson.", "libmd."};
    const struct library_list *list = context;
    (void)build_id;
    for (size_t i = 0; i < COUNT_OF(needed); i++)
        if (text_starts_with(path_name(path), needed[i]))
            text_list_add(list->paths, text_copy(path), list->error);
}

void python_worker_command(const char *interpreter, const char *folder, text_list *arguments,
                           struct error *error)
{
    static const char *library;
    size_t size = (uintptr_t)worker_library_end - (uintptr_t)worker_library;
    if (!library)
        library = library_publish("treeprobe-worker", worker_library, size, error);
    text_list_add(arguments, interpreter, error);
    text_list_add(arguments, text_format("%s/treeprobe_worker.py", folder), error);
    library_visit_loaded(add_if_needed, &(struct library_list){.paths = arguments, .error = error});
    text_list_add(arguments, library, error);
}
