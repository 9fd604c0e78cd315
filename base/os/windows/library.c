#include "base/os/library.h"
#include "base/intern.h"
#include "base/os/file.h"
#include "base/os/windows/win32.h"

#include <psapi.h>
#include <stdlib.h>
#include <string.h>

struct modules {
    HMODULE items[2048]; /* in the order of loading, so this program is the first */
    size_t count;
};

static void list_modules(struct modules *modules)
{
    DWORD bytes = 0;
    EnumProcessModules(GetCurrentProcess(), modules->items, sizeof modules->items, &bytes);
    modules->count = MIN_OF(bytes / sizeof(void *), COUNT_OF(modules->items));
}

/* With a full path, the libraries that it needs are also looked for beside it. */
static HMODULE load(const char *path)
{
    wchar_t full[WIDE_ROOM] = L"";
    if (!path_has_folder(path))
        return LoadLibraryW(wide_of(path).text);
    GetFullPathNameW(wide_of(path).text, WIDE_ROOM, full, NULL);
    return LoadLibraryExW(full, NULL, LOAD_WITH_ALTERED_SEARCH_PATH);
}

/* The system has one code for a missing library, whichever that is. */
static const char *explain_failure(const char *path, DWORD code)
{
    if (code == ERROR_MOD_NOT_FOUND && file_is_regular(path))
        return text_format("a library that %s needs is missing. That is often Microsoft's Visual "
                           "C++ Redistributable",
                           path);
    if (code == ERROR_BAD_EXE_FORMAT)
        return text_format("%s is not a library for 64-bit Windows", path);
    return text_format("%s: %s", path, win32_message(code));
}

static void *address_in(HMODULE module, const char *name)
{
    FARPROC function = GetProcAddress(module, name);
    void *address = NULL;
    memcpy(&address, &function, sizeof address);
    return address;
}

void *library_open(const char *path, const struct symbol *symbols, size_t count, void *functions,
                   struct error *error)
{
    HMODULE module = load(path);
    if (!module) {
        error_set(error, ERROR_UNAVAILABLE, "%s", explain_failure(path, GetLastError()));
        return NULL;
    }
    for (const struct symbol *symbol = symbols; symbol < symbols + count; symbol++) {
        void *address = address_in(module, symbol->name);
        if (!address && !symbol->optional) {
            error_set(error, ERROR_UNAVAILABLE, "%s has no function %s", path, symbol->name);
            return NULL;
        }
        memcpy((char *)functions + symbol->offset, &address, sizeof address);
    }
    return module;
}

static const char *published_folder;

static void remove_published(void)
{
    scratch_remove(published_folder);
}

/* Windows loads only a file that nobody has open for writing, so one in memory will not do. */
const char *library_publish(const char *name, const void *bytes, size_t size, struct error *error)
{
    if (!published_folder) {
        published_folder = intern(scratch_make(&(struct environment){0}, error));
        atexit(remove_published);
    }
    if (!published_folder)
        return NULL;
    const char *path = text_format("%s/%s.dll", published_folder, name);
    FILE *file = file_open_to_write(path);
    bool is_written = file && fwrite(bytes, 1, size, file) == size;
    if ((file && fclose(file) != 0) || !is_written) {
        file_cannot_write(path, error);
        return NULL;
    }
    return intern(path);
}

static void preload(void)
{
    static bool is_done;
    const wchar_t *list = is_done ? NULL : _wgetenv(L"" PRELOAD_VARIABLE);
    is_done = true;
    for (const char *rest = list ? text_of_wide(list) : NULL; !text_is_empty(rest);)
        load(text_split(&rest, *PATH_LIST_SEPARATOR));
}

void *library_find_symbol(const char *name)
{
    struct modules modules;
    preload();
    list_modules(&modules);
    void *address = NULL;
    for (size_t i = 0; !address && i < modules.count; i++)
        address = address_in(modules.items[i], name);
    return address;
}

const char *library_find_on_system(const char *file, const struct environment *environment)
{
    (void)environment;
    return file;
}

const char *library_path(void *handle)
{
    wchar_t path[WIDE_ROOM];
    return GetModuleFileNameW(handle, path, WIDE_ROOM) ? path_of_wide(path) : "unknown";
}

/* The link time and the size, by which a symbol server knows a file. */
static const char *build_id_of(HMODULE module)
{
    const IMAGE_DOS_HEADER *start = (const void *)module;
    const IMAGE_NT_HEADERS *headers = (const void *)((const char *)start + start->e_lfanew);
    return text_format("%08lx%lx", headers->FileHeader.TimeDateStamp,
                       headers->OptionalHeader.SizeOfImage);
}

void library_visit_loaded(library_visitor *visit, void *context)
{
    struct modules modules;
    list_modules(&modules);
    for (size_t i = 0; i < modules.count; i++) {
        HMODULE held = NULL; /* so that no other thread unloads it meanwhile */
        if (!GetModuleHandleExW(GET_MODULE_HANDLE_EX_FLAG_FROM_ADDRESS,
                                (const void *)modules.items[i], &held))
            continue;
        visit(context, library_path(held), build_id_of(held));
        FreeLibrary(held);
    }
}

const char *library_own_build_id(void)
{
    return build_id_of(GetModuleHandleW(NULL));
}
