#include "probes/opencl/properties.h"

#include "base/text.h"
#include "probes/opencl/property_table.h"
#include "reports/result/schema.h"

#include <ctype.h>
#include <stdalign.h>
#include <stdlib.h>
#include <string.h>

/* It is zeroed before each query, so a short answer reads as a small number, and text ends. */
struct answer {
    size_t size;
    union {
        char text[32768];
        cl_ulong number;
        cl_uint words[4];
        size_t sizes[64];
        struct {
            cl_uint version;
            char name[64];
        } named[256];
    };
};

static const char *as_text(const struct answer *answer, const struct property *property)
{
    (void)property;
    size_t length = strlen(answer->text);
    while (length > 0 && answer->text[length - 1] == ' ')
        length--;
    return text_part(answer->text, length);
}

static const char *as_bool(const struct answer *answer, const struct property *property)
{
    (void)property;
    return answer->number ? "yes" : "no";
}

static const char *as_hex(const struct answer *answer, const struct property *property)
{
    (void)property;
    return text_format("%#llx", (unsigned long long)answer->number);
}

/* This also shows the ways to partition, which are a list of the same width. */
static const char *as_sizes(const struct answer *answer, const struct property *property)
{
    static const char *const partitions[] = {"equally", "by-counts", "by-affinity-domain"};
    const char *list = "";
    for (size_t i = 0; i < MIN_OF(answer->size / sizeof(size_t), COUNT_OF(answer->sizes)); i++) {
        size_t way = answer->sizes[i] - CL_DEVICE_PARTITION_EQUALLY;
        if (property->type == PROPERTY_SIZES)
            list = text_join(list, " ", text_format("%zu", answer->sizes[i]));
        else if (answer->sizes[i])
            list = text_join(list, " ", way < COUNT_OF(partitions) ? partitions[way] : "other");
    }
    return text_or(list, "none");
}

static const char *as_names(const struct answer *answer, const struct property *property)
{
    const char *list = "";
    for (unsigned i = 0; property->names[i]; i++) {
        bool has_bit = answer->number >> i & 1;
        bool is_named = property->type == PROPERTY_FLAGS ? has_bit : answer->number == i;
        if (is_named)
            list = text_join(list, " ", property->names[i]);
    }
    return text_or(list, answer->number ? as_hex(answer, property) : "none");
}

static const char *show_version(cl_uint version)
{
    return text_format("%u.%u.%u", version >> 22, version >> 12 & 1023, version & 4095);
}

static const char *as_versions(const struct answer *answer, const struct property *property)
{
    if (property->type == PROPERTY_VERSION)
        return show_version(answer->words[0]);
    const char *list = "";
    for (size_t i = 0; i < MIN_OF(answer->size / sizeof *answer->named, COUNT_OF(answer->named));
         i++)
        list = text_join(
            list, ", ",
            text_format("%.64s %s", answer->named[i].name, show_version(answer->named[i].version)));
    return text_or(list, "none");
}

static const char *as_pci(const struct answer *answer, const struct property *property)
{
    const cl_uint *words = answer->words;
    const unsigned char *amd = (const unsigned char *)answer->text + 21; /* its last three bytes */
    if (property->type == PROPERTY_PCI_AMD)
        return text_format("0000:%02x:%02x.%x", amd[0], amd[1], amd[2]);
    return text_format("%04x:%02x:%02x.%x", words[0], words[1], words[2], words[3]);
}

static const char *(*const renderers[])(const struct answer *, const struct property *) = {
    [PROPERTY_TEXT] = as_text,
    [PROPERTY_BOOL] = as_bool,
    [PROPERTY_SIZES] = as_sizes,
    [PROPERTY_PARTITIONS] = as_sizes,
    [PROPERTY_FLAGS] = as_names,
    [PROPERTY_CHOICE] = as_names,
    [PROPERTY_HEX] = as_hex,
    [PROPERTY_VERSION] = as_versions,
    [PROPERTY_NAMED_VERSIONS] = as_versions,
    [PROPERTY_PCI] = as_pci,
    [PROPERTY_PCI_AMD] = as_pci,
};

bool opencl_has_extension(const fact_list *facts, const char *extension)
{
    const char *all = text_format(" %s ", text_or(fact_text(facts, "extensions"), ""));
    return strstr(all, text_format(" %s ", extension)) != NULL;
}

static bool applies(const struct property *property, const fact_list *facts)
{
    if (!property->needs)
        return true;
    if (!isdigit((unsigned char)*property->needs))
        return opencl_has_extension(facts, property->needs);
    const char *version = fact_text(facts, "version");
    return text_starts_with(version, "OpenCL ") &&
           strtod(version + strlen("OpenCL "), NULL) >= strtod(property->needs, NULL);
}

/* Asks the device, or the platform if `device` is NULL. */
static void add_properties(cl_platform_id platform, cl_device_id device, fact_list *facts,
                           struct error *error)
{
    const struct property *property =
        device ? opencl_device_properties : opencl_platform_properties;
    for (; property->key; property++) {
        if (!applies(property, facts))
            continue;
        struct answer answer = {0};
        size_t room = sizeof answer.text - 1;
        cl_int status =
            device ? cl.GetDeviceInfo(device, property->query, room, answer.text, &answer.size)
                   : cl.GetPlatformInfo(platform, property->query, room, answer.text, &answer.size);
        if (status != CL_SUCCESS)
            fact_add_unknown(facts, property->key, opencl_status_name(status), error);
        else if (property->type != PROPERTY_NUMBER)
            fact_add_text(facts, property->key, renderers[property->type](&answer, property),
                          error);
        else if (answer.size == 0)
            fact_add_unknown(facts, property->key, "the driver gave an empty answer", error);
        else
            fact_add_number(facts, property->key, (double)answer.number, property->unit, error);
    }
}

static void add_device(const struct opencl_device *listed, const char *platform,
                       device_list *devices, struct error *error)
{
    struct device *device = record_add(&device_record, devices, error);
    if (!device)
        return;
    add_properties(NULL, listed->device, &device->facts, error);
    device->id = text_copy(listed->id);
    device->type = listed->type;
    device->platform = platform;
    device->name = text_or(fact_text(&device->facts, "name"), "unnamed");
    device->driver_version = fact_text(&device->facts, "driver_version");
    device->compute_units = fact_number(&device->facts, "max_compute_units");
    device->max_allocation_bytes = fact_number(&device->facts, "max_mem_alloc_size");
    device->global_memory_bytes = fact_number(&device->facts, "global_mem_size");
}

bool opencl_describe(const struct opencl_inventory *inventory, platform_list *platforms,
                     device_list *devices, struct error *error)
{
    LIST_EACH (handle, &inventory->platforms) {
        struct platform *platform = LIST_ADD(platforms, error);
        if (!platform)
            return false;
        add_properties(*handle, NULL, &platform->facts, error);
        platform->name = text_or(fact_text(&platform->facts, "name"), "unnamed");
        LIST_EACH (device, &inventory->devices)
            if (device->platform == *handle)
                add_device(device, platform->name, devices, error);
    }
    return error->kind == ERROR_NONE;
}
