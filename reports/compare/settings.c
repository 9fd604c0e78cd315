#include "reports/compare/settings.h"

#include "base/text.h"

static void add(setting_list *settings, const char *key, const char *value, struct error *error)
{
    struct setting *added = key && value ? LIST_ADD(settings, error) : NULL;
    if (added)
        *added = (struct setting){key, value};
}

static bool varies_by_itself(const char *key)
{
    static const char *const prefixes[] = {"memory.available",   "memory.usable",
                                           "memory.bound_by",    "picks.",
                                           "global_free_memory", "workers."};
    for (size_t i = 0; i < COUNT_OF(prefixes); i++)
        if (text_starts_with(key, prefixes[i]))
            return true;
    return false;
}

static void add_facts(setting_list *settings, const char *device, const fact_list *facts,
                      struct error *error)
{
    LIST_EACH (fact, facts) {
        bool is_listed =
            device && (text_equal(fact->key, "name") || text_equal(fact->key, "driver_version"));
        if (fact->key && !is_listed && !varies_by_itself(fact->key))
            add(settings,
                device ? text_format("device.%s.%s", device, fact->key) : text_copy(fact->key),
                text_copy(fact->unknown ? "unknown" : fact_show(fact)), error);
    }
}

static void add_engines(setting_list *settings, const struct result *result, struct error *error)
{
    const struct case_spec *last = NULL;
    LIST_EACH (item, &result->cases) {
        if (!item->used.library || (last && case_same_engine(last, &item->spec)))
            continue;
        last = &item->spec;
        const char *key =
            text_format("engine.%s%s", text_or(last->engine, "?"),
                        last->library_number > 1 ? text_format(".%u", last->library_number) : "");
        if (text_equal(settings_find(settings, key), "absent"))
            add(settings, key,
                text_format("%s, from %s", text_or(item->used.version, "?"), item->used.library),
                error);
    }
}

setting_list settings_of(const struct result *result, bool with_every_property, device_namer *namer,
                         const void *context, struct error *error)
{
    setting_list settings = {0};
    LIST_EACH (device, &result->devices) {
        const char *id = text_or(namer ? namer(context, device->id) : device->id, "?");
        add(&settings, text_format("device.%s.driver_version", id),
            text_copy(device->driver_version), error);
        add(&settings, text_format("device.%s.name", id), text_copy(device->name), error);
    }
    add_engines(&settings, result, error);
    add_facts(&settings, NULL, &result->environment, error);
    add(&settings, text_copy("treeprobe.version"), text_copy(result->version), error);
    add(&settings, text_copy("treeprobe.build_id"), text_copy(result->build_id), error);
    add(&settings, text_copy("treeprobe.workload_version"),
        text_format("%u", result->workload_version), error);
    for (size_t i = 0; with_every_property && i < result->devices.count; i++) {
        const struct device *device = &result->devices.items[i];
        add_facts(&settings, text_or(namer ? namer(context, device->id) : device->id, "?"),
                  &device->facts, error);
    }
    return settings;
}

const char *settings_find(const setting_list *settings, const char *key)
{
    static const char absent[] = "absent";
    LIST_EACH (setting, settings)
        if (text_equal(setting->key, key))
            return setting->value;
    return absent;
}
