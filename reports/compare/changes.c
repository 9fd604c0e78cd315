/* What changed in the environment. */
#include "base/intern.h"
#include "base/os/pattern.h"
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
        if (!settings_find(&before, setting->key) && setting->kind != SETTING_DEVICE_PROPERTY)
            add_change(comparer, setting->key, NULL, setting->value);
    free(before.items);
    free(after.items);
}

const char *name_suspects(const struct result *summary)
{
    enum { MOST = 3 };
    static const char *const likeliest[] = {
        "*.driver_version", "engine.*",    "os.*",      "cpu.*",    "variable.*",
        "mitigation.*",     "treeprobe.*", "library.*", "memory.*", "opencl.*"};
    const char *list = NULL;
    size_t named = 0;
    for (size_t i = 0; i < COUNT_OF(likeliest); i++)
        LIST_EACH (change, &summary->changes)
            if (named < MOST && wildcard_matches(likeliest[i], text_or(change->key, ""))) {
                list = text_join(list, "; ",
                                 text_format("%s, from %.60s to %.60s", change->key, change->before,
                                             change->after));
                named++;
            }
    size_t others = summary->changes.count - named;
    return others ? text_join(list, "; and ", text_format("%zu listed under the changes", others))
                  : list;
}
