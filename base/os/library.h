/* Shared libraries that are opened at run time, and those that this process has loaded. Strings
 * belong to the innermost text scope. */
#pragma once

#include "base/error.h"
#include "base/os/environment.h"
#include "base/os/system.h"

/* A function to look up, and where its pointer goes in a struct of function pointers. */
struct symbol {
    const char *name;
    size_t offset;
    bool optional;
};

/* The library's handle, or NULL with the dynamic loader's own words in the error. */
void *library_open(const char *path, const struct symbol *symbols, size_t count, void *functions,
                   struct error *error);

/* Gives a path from which other processes can load these bytes as a library, for as long as this
 * process lives; or NULL. The path lasts as long. */
const char *library_publish(const char *name, const void *bytes, size_t size, struct error *error);

/* The address of a symbol in any library that is loaded, or NULL. */
void *library_find_symbol(const char *name);

/* The path of a library in the system's own folders; or else its bare name, for the system's
 * search. */
const char *library_find_on_system(const char *file, const struct environment *environment);

/* The file that an open library really came from, links resolved. */
const char *library_path(void *handle);

/* Visits each loaded object, this program first, with its linker's build id ("none" without one).
 */
typedef void library_visitor(void *context, const char *path, const char *build_id);
void library_visit_loaded(library_visitor *visit, void *context);

const char *library_own_build_id(void);
