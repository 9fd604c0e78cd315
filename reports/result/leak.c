#include "reports/result/leak.h"

#include "base/text.h"
#include "base/units.h"

const struct loop *leak_loop(const struct leak *leak, const char *name)
{
    for (size_t i = 0; leak && i < leak->loops.count; i++)
        if (text_equal(leak->loops.items[i].name, name) && leak->loops.items[i].resources.count)
            return &leak->loops.items[i];
    return NULL;
}

struct resource *loop_resource(const struct loop *loop, const char *name)
{
    for (size_t i = 0; loop && i < loop->resources.count; i++)
        if (text_equal(loop->resources.items[i].name, name) && !loop->resources.items[i].unknown)
            return &loop->resources.items[i];
    return NULL;
}

bool resource_is_bytes(const struct resource *resource)
{
    return text_equal(resource->unit, "bytes");
}

const char *resource_show(const struct resource *resource, double amount)
{
    return resource_is_bytes(resource) ? show_bytes(amount) : show_number(amount);
}
