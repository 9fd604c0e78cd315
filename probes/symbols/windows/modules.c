/* Only the stacks of a leak need modules, and on Windows no library can be preloaded to record
 * those. */
#include "probes/symbols/modules.h"

bool modules_open(module_list *modules, struct error *error)
{
    *modules = (module_list){0};
    return FAIL(error, ERROR_UNAVAILABLE, "the stacks of a leak cannot be read on Windows");
}

void modules_close(module_list *modules)
{
    (void)modules;
}

const struct module *module_at(module_list *modules, uintptr_t address)
{
    (void)modules, (void)address;
    return NULL;
}

const char *module_function_at(const struct module *module, uintptr_t address)
{
    (void)module, (void)address;
    return NULL;
}
