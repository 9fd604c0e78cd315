#include "reports/compare/settings.h"

#include "base/os/file.h"
#include "base/text.h"
#include "base/units.h"
#include "reports/analysis/call_sites.h"
#include "reports/analysis/moments.h"

#include <string.h>

static void add(setting_list *settings, enum setting_kind kind, const char *key, const char *value,
                struct error *error)
{
    struct setting *added = key && value ? LIST_ADD(settings, error) : NULL;
    if (added)
        *added = (struct setting){.kind = kind, .key = key, .value = value};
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
        if (!fact->key || is_listed || varies_by_itself(fact->key))
            continue;
        const char *value = fact->unknown ? "unknown" : fact_show(fact);
        if (device)
            add(settings, SETTING_DEVICE_PROPERTY, text_format("device.%s.%s", device, fact->key),
                value, error);
        else
            add(settings, SETTING_MAIN, fact->key, value, error);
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
        if (!settings_find(settings, key))
            add(settings, SETTING_ENGINE, key,
                text_format("%s, from %s", text_or(item->used.version, "?"), item->used.library),
                error);
    }
}

/* The key is the name without its version, such as libgomp for libgomp-a34b3233.so.1. */
static void add_loaded(setting_list *settings, const struct watch *watch, struct error *error)
{
    for (const char *rest = watch->drivers; !text_is_empty(rest);) {
        const char *path = text_split(&rest, '\n');
        const char *name = path_name(path);
        size_t length = strcspn(name, ".");
        if (text_starts_with(name, "libgomp-") || text_starts_with(name, "libomp-"))
            length = strcspn(name, "-");
        const char *key = text_format("loaded.%s", text_part(name, length));
        if (!settings_find(settings, key))
            add(settings, SETTING_MAIN, key, text_format("%s, from %s", name, path_folder(path)),
                error);
    }
}

/* What is sampled or measured counts only where there is enough of it to be steady. */
static void add_command(setting_list *settings, const struct watch *watch, struct error *error)
{
    enum { LEAST_MOMENTS = 5 };
    LIST_EACH (site, &watch->fits) {
        const char *key = text_format("threads.%s", site_place(site));
        if (site->seconds >= watch->library_s / 10 && site->threads > 0 &&
            !settings_find(settings, key))
            add(settings, SETTING_ENGINE, key, show_number(site->threads), error);
    }
    if (watch->moments.count < LEAST_MOMENTS)
        return;
    if (watch->fits.count == 0)
        add(settings, SETTING_ENGINE, "command.threads",
            show_number(MOMENT_SPREAD(watch, threads).high), error);
    add_loaded(settings, watch, error);
}

setting_list settings_of(const struct result *result, bool with_every_property, device_namer *namer,
                         const void *context, struct error *error)
{
    setting_list settings = {0};
    LIST_EACH (device, &result->devices) {
        const char *id = text_or(namer ? namer(context, device->id) : device->id, "?");
        add(&settings, SETTING_MAIN, text_format("device.%s.driver_version", id),
            device->driver_version, error);
        add(&settings, SETTING_MAIN, text_format("device.%s.name", id), device->name, error);
    }
    add_engines(&settings, result, error);
    add_command(&settings, &result->watch, error);
    add_facts(&settings, NULL, &result->environment, error);
    add(&settings, SETTING_MAIN, "treeprobe.version", result->version, error);
    add(&settings, SETTING_MAIN, "treeprobe.build_id", result->build_id, error);
    add(&settings, SETTING_MAIN, "treeprobe.workload_version",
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

    LIST_EACH (setting, settings)
        if (text_equal(setting->key, key))
            return setting->value;
    return NULL;
}
