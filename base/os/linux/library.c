#include "base/os/library.h"
#include "base/intern.h"
#include "base/list.h"
#include "base/os/descriptor.h"
#include "base/os/file.h"
#include "base/text.h"

#include <dlfcn.h>
#include <limits.h>
#include <link.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

void *library_open(const char *path, const struct symbol *symbols, size_t count, void *functions,
                   struct error *error)
{
    void *handle = dlopen(path, RTLD_NOW | RTLD_LOCAL);
    if (!handle) {
        error_set(error, ERROR_UNAVAILABLE, "%s", dlerror());
        return NULL;
    }
    for (const struct symbol *symbol = symbols; symbol < symbols + count; symbol++) {
        void *address = dlsym(handle, symbol->name);
        if (!address && !symbol->optional) {
            error_set(error, ERROR_UNAVAILABLE, "%s has no function %s", path, symbol->name);
            return NULL;
        }
        memcpy((char *)functions + symbol->offset, &address, sizeof address);
    }
    return handle;
}

/* In memory, since a temporary folder may forbid running code. */
const char *library_publish(const char *name, const void *bytes, size_t size, struct error *error)
{
    int descriptor = descriptor_open_memory(name, bytes, size, error);
    return descriptor == NO_DESCRIPTOR ? NULL : intern(descriptor_path(descriptor));
}

void *library_find_symbol(const char *name)
{
    return dlsym(RTLD_DEFAULT, name);
}

/* Without its -dev package, a system's library has only its versioned name. */
const char *library_find_on_system(const char *file, const struct environment *environment)
{
    const char *path = folder_find("/usr/local/lib", file);
    if (path || environment_get(environment, "LD_LIBRARY_PATH"))
        return text_or(path, file);
    text_list folders = {0};
    folder_list("/usr/lib", "*-linux-gnu", &folders, &(struct error){0});
    LIST_EACH (folder, &folders)
        if (!path)
            path = folder_find(*folder, text_format("%s*", file));
    free(folders.items);
    return text_or(path, file);
}

const char *library_path(void *handle)
{
    struct link_map *map = NULL;
    char resolved[PATH_MAX];
    bool found = dlinfo(handle, RTLD_DI_LINKMAP, &map) == 0 && realpath(map->l_name, resolved);
    return found ? text_copy(resolved) : "unknown";
}

static const char *build_id_in(const unsigned char *notes, size_t size)
{
    for (size_t at = 0; at + sizeof(ElfW(Nhdr)) <= size;) {
        ElfW(Nhdr) note;
        memcpy(&note, notes + at, sizeof note);
        size_t content = at + sizeof note + ROUND_UP((size_t)note.n_namesz, 4);
        at = content + ROUND_UP((size_t)note.n_descsz, 4);
        if (note.n_type != NT_GNU_BUILD_ID || at > size)
            continue;
        char hex[2 * 64 + 1] = "";
        for (size_t i = 0; i < MIN_OF(note.n_descsz, sizeof hex / 2); i++)
            snprintf(hex + 2 * i, 3, "%02x", notes[content + i]);
        return text_copy(hex);
    }
    return NULL;
}

struct visit {
    library_visitor *visitor;
    void *context;
};

static int visit_object(struct dl_phdr_info *object, size_t size, void *context)
{
    (void)size;
    const struct visit *visit = context;
    const char *id = NULL;
    for (const ElfW(Phdr) *part = object->dlpi_phdr;
         !id && part < object->dlpi_phdr + object->dlpi_phnum; part++)
        if (part->p_type ==
            PT_NOTE) /* NOLINTNEXTLINE(performance-no-int-to-ptr): the loader gives a number */
            id = build_id_in((const unsigned char *)(object->dlpi_addr + part->p_vaddr),
                             part->p_memsz);
    visit->visitor(visit->context, object->dlpi_name, text_or(id, "none"));
    return 0;
}

void library_visit_loaded(library_visitor *visit, void *context)
{
    dl_iterate_phdr(visit_object, &(struct visit){.visitor = visit, .context = context});
}

static void keep_first(void *context, const char *path, const char *build_id)
{
    (void)path;
    const char **first = context;
    *first = text_or(*first, build_id);
}

const char *library_own_build_id(void)
{
    const char *id = NULL;
    library_visit_loaded(keep_first, &id);
    return id;
}
