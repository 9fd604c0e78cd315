/* What changed in the environment. */
#include "base/intern.h"

#include "base/text.h"
#include "reports/compare/comparer.h"
#include "reports/compare/settings.h"

#include <stdlib.h>

/* A new device may have taken over the id of one that is paired with another. */
static const char *name_as_before(const void *pairing, const char *id)
{
    const char *before = device_before(pairing, id);
    bool is_taken = result_device(((const struct pairing *)pairing)->before, id) != NULL;
    return before ? before : text_format("%s%s", text_or(id, "?"), is_taken ? "(new)" : "");
}

/* NULL is a value that one side lacks. */
static void add_change(struct comparer *comparer, const char *key, const char *before,
                       const char *after)
{
    if (before && after && text_equal(before, after))
        return;
    struct change *added = LIST_ADD(&comparer->summary->changes, comparer->error);
    if (added)
        *added = (struct change){.key = intern(key),
                                 .before = intern(before ? before : "absent"),
                                 .after = intern(after ? after : "absent")};
}

/* Release 0.2.0 did not list the package of a library that it called without Python. */
static bool trained_with(const struct result *result, const char *package_key)
{
    LIST_EACH (item, &result->cases)
        if (text_equal(package_key, text_format("package.%s", text_or(item->spec.engine, ""))))
            return true;
    return false;
}

/* The host's own facts are always recorded, so a baseline lacks one only if its release did not
 * know of it. A baseline that names no Python has listed no packages, so none is new. Nor is an
 * engine a change if the baseline did not try it. */
static bool is_news_when_added(const struct setting *setting, const struct result *before)
{
    if (text_starts_with(setting->key, "package.") || text_starts_with(setting->key, "python."))
        return setting->kind == SETTING_MAIN && fact_text(&before->environment, "python.version") &&
               !trained_with(before, setting->key);
    static const char *const always_recorded[] = {"os.", "cpu.", "memory.", "gpu."};
    for (size_t i = 0; i < COUNT_OF(always_recorded); i++)
        if (text_starts_with(setting->key, always_recorded[i]))
            return false;
    return setting->kind == SETTING_MAIN;
}

void list_changes(struct comparer *comparer)
{
    const struct pairing *pairing = comparer->latest;
    setting_list before = settings_of(pairing->before, true, NULL, NULL, comparer->error);
    setting_list after =
        settings_of(pairing->after, true, name_as_before, pairing, comparer->error);
    LIST_EACH (pair, &pairing->devices)
        if (pair->after)
            add_change(comparer, text_format("device.%s.id", pair->before), pair->before,
                       pair->after);
    /* Of a device that came or went, only the name and the driver are of interest. An engine that
     * failed did not get to say its version. */
    LIST_EACH (setting, &before) {
        const char *now = settings_find(&after, setting->key);
        if (now || setting->kind == SETTING_MAIN)
            add_change(comparer, setting->key, setting->value, now);
    }
    LIST_EACH (setting, &after)
        if (!settings_find(&before, setting->key) && is_news_when_added(setting, pairing->before))
            add_change(comparer, setting->key, NULL, setting->value);
    free(before.items);
    free(after.items);
}
