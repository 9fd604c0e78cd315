#include "probes/stacks/naming.h"

#include "base/os/file.h"
#include "base/os/pattern.h"
#include "probes/symbols/names.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

static bool matches_any(const char *text, const char *const *wildcards)
{
    for (; text && *wildcards; wildcards++)
        if (wildcard_matches(*wildcards, text))
            return true;
    return false;
}

/* Cython puts the length before each part of the scope, and may put a number before the last:
 * __pyx_pw_9_catboost_9_PoolBase_11_init_pool is _PoolBase._init_pool. */
static const char *undo_cython(const char *name)
{
    for (const char *later = name; (later = strstr(later + 1, "__pyx_"));)
        name = later;
    const char *rest = strchr(name + strlen("__pyx_"), '_');
    if (!rest || !isdigit((unsigned char)rest[1]))
        return NULL;
    const char *scope = NULL;
    while (isdigit((unsigned char)*++rest)) {
        char *part = NULL;
        size_t length = strtoul(rest, &part, 10);
        rest = part;
        if (length == 0 || length + 1 >= strlen(part) || part[length] != '_')
            break;
        scope = text_part(part, length);
        rest += length;
    }
    bool is_class = scope && isupper((unsigned char)scope[strspn(scope, "_")]);
    return is_class ? text_format("%s.%s", scope, rest) : rest;
}

/* The argument of a template that ends at the first lambda: "a::f" in "Loop<a::f(int)::{lambda". */
static const char *holder_of_lambda(const char *name)
{
    const char *end = strstr(name, "::{lambda");
    const char *start = end;
    for (int depth = 0; start && start > name; start--) {
        if (depth == 0 && strchr("<(,", start[-1]))
            return name_shorten(text_part(start, (size_t)(end - start)));
        depth += strchr(">)", start[-1]) != NULL;
        depth -= strchr("<(", start[-1]) != NULL;
    }
    return NULL;
}

const char *function_name_for_people(const char *symbol)
{
    static const char *const wrappers[] = {"*::ParallelFor*",
                                           "*::OMPException::Run",
                                           "*::Threading::For",
                                           "std::_Function*",
                                           "std::__y1::__function::*",
                                           "std::__invoke*",
                                           "NPar::*",
                                           "*::LaunchN*",
                                           "__Pyx*",
                                           NULL};
    const char *whole = name_demangle(symbol);
    const char *name = name_shorten(whole);
    if (text_starts_with(name, "__pyx_"))
        return undo_cython(name);
    if (!matches_any(name, wrappers))
        return name;
    const char *holder = holder_of_lambda(whole);
    return matches_any(holder, wrappers) ? NULL : holder;
}

static bool holds(const char *folder, const char *name)
{
    return file_info(text_format("%s%s", folder, name)).kind != FILE_MISSING;
}

static const char *without_separator(const char *folder)
{
    return text_part(folder, MAX_OF(strlen(folder), 1) - 1);
}

/* "xgboost" for "xgboost/core.py", for "xgboost_cpu.libs/libgomp.so" and for "xgboost.py". */
static const char *package_of(const char *path_inside)
{
    const char *name = text_part(path_inside, strcspn(path_inside, "./\\"));
    return text_ends_with(name, "_cpu") ? text_part(name, strlen(name) - strlen("_cpu")) : name;
}

/* A user's folder may have such a name too, so this looks for a file of the library's own. */
static bool is_tree_library(const char *folder, const char *name)
{
    static const char *const marks[][2] = {{"xgboost", "xgboost/libpath.py"},
                                           {"lightgbm", "lightgbm/libpath.py"},
                                           {"catboost", "catboost/core.py"},
                                           {"sklearn", "sklearn/_config.py"}};
    for (size_t i = 0; i < COUNT_OF(marks); i++)
        if (text_equal(name, marks[i][0]))
            return holds(folder, marks[i][1]);
    return false;
}

/* Packages may be installed into any folder, as by `pip --target`. The user's own script may then
 * lie beside them. A tree library may also be run from its source, with no metadata. */
static bool is_folder_of_packages(const char *folder, const char *path_inside)
{
    const char *name = path_name(without_separator(folder));
    if (text_equal(name, "site-packages") || text_equal(name, "dist-packages"))
        return true;
    if (!path_has_folder(path_inside))
        return false;
    return folder_find(folder, "*.dist-info") || is_tree_library(folder, package_of(path_inside));
}

/* The nearest folder that says something decides. Says whether one did. */
static bool place_by_folders(const char *path, struct stack_frame *frame)
{
    for (const char *at = path; path_has_folder(at);) {
        const char *folder = path_folder(at);
        const char *inside = path + strlen(folder);
        bool is_package = is_folder_of_packages(folder, inside);
        if (is_package) {
            frame->owner = OWNED_BY_LIBRARY;
            frame->package = package_of(inside);
        } else if (holds(folder, "treeprobe_worker.py")) {
            frame->owner = OWNED_BY_TREEPROBE;
        } else if (holds(folder, "os.py") && holds(folder, "encodings")) {
            frame->owner = OWNED_BY_RUNTIME;
        } else {
            at = without_separator(folder);
            continue;
        }
        frame->file = inside;
        return true;
    }
    return false;
}

bool frame_is_of_our_module(const struct stack_frame *frame)
{
    return frame && frame->kind == FRAME_PYTHON && text_equal(frame->package, "treeprobe");
}

static const struct notebook_cell *find_cell(const cell_list *cells, const char *path)
{
    LIST_EACH (cell, cells)
        if (text_equal(cell->path, path))
            return cell;
    return NULL;
}

struct stack_frame frame_of_python(const char *path, const char *function, const cell_list *cells)
{
    static const char *const test_runners[] = {"pytest", "_pytest", "pluggy", NULL};
    static const char *const typed_in[] = {"<stdin>", "<ipython-*", "<python-input-*", NULL};
    struct stack_frame frame = {
        .kind = FRAME_PYTHON, .owner = OWNED_BY_USER, .function = function, .file = path};
    const struct notebook_cell *cell = find_cell(cells, path);
    if (cell)
        frame.file = cell_name(cell->number);
    else if (text_starts_with(path, "<treeprobe"))
        frame = (struct stack_frame){.kind = FRAME_PYTHON,
                                     .owner = OWNED_BY_TREEPROBE,
                                     .function = function,
                                     .file = "treeprobe"};
    else if (!path || (*path == '<' && !matches_any(path, typed_in)))
        frame.owner = OWNED_BY_RUNTIME;
    else if (!place_by_folders(path, &frame))
        frame.file = text_or(path_below(text_or(path_resolve("."), "."), path), path_name(path));
    if (frame_is_of_our_module(&frame))
        frame.owner = OWNED_BY_TREEPROBE;
    if (matches_any(frame.package, test_runners))
        frame.owner = OWNED_BY_RUNTIME;
    return frame;
}

/* conda installs these apart from their packages. */
static const char *package_by_name(const char *file)
{
    static const char *const libraries[][2] = {{"*xgboost.*", "xgboost"},
                                               {"lib_lightgbm.*", "lightgbm"}};
    for (size_t i = 0; i < COUNT_OF(libraries); i++)
        if (wildcard_matches(libraries[i][0], file))
            return libraries[i][1];
    return NULL;
}

static enum frame_owner owner_of(struct code_place place, const char *function)
{
    static const char *const openmp[] = {"libgomp*", "libomp*", "libiomp*", "[vV][cC][oO][mM][pP]*",
                                         NULL};
    static const char *const standard[] = {"std::*", "__gnu_cxx::*", "operator new*",
                                           "operator delete*", NULL};
    if (place.is_treeprobe)
        return OWNED_BY_TREEPROBE;
    if (place.role == MODULE_DRIVER)
        return OWNED_BY_DRIVER;
    if (!place.path || matches_any(path_name(place.path), openmp))
        return place.path ? OWNED_BY_OPENMP : OWNED_BY_RUNTIME;
    bool is_runtime = place.role == MODULE_RUNTIME || matches_any(function, standard);
    return is_runtime ? OWNED_BY_RUNTIME : OWNED_BY_LIBRARY;
}

struct stack_frame frame_of_native(struct code_place place)
{
    struct stack_frame frame = {.kind = FRAME_NATIVE};
    if (place.symbol)
        frame.function = function_name_for_people(place.symbol);
    frame.is_internal = frame.function && place.is_internal;
    if (place.path) {
        place_by_folders(place.path, &frame);
        frame.file = place.is_treeprobe ? "treeprobe" : path_name(place.path);
        frame.package = text_or(frame.package, package_by_name(frame.file));
    }
    frame.owner = owner_of(place, frame.function);
    if (frame.owner == OWNED_BY_OPENMP) /* all libraries use the copy that was loaded first */
        frame.package = NULL;
    return frame;
}
