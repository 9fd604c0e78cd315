/* What changed in the environment. */
#include "base/text.h"
#include "reports/compare/parts.h"
#include "reports/compare/settings.h"

#include <stdlib.h>

/* A new device may have taken over the id of one that is paired with another. */
static const char *name_as_before(const void *pairing, const char *id)
{
    const char *before = device_before(pairing, id);
    bool is_taken = result_device(((const struct pairing *)pairing)->before, id) != NULL;
    return before ? before : text_format("%s%s", text_or(id, "?"), is_taken ? "(new)" : "");
}

static void add_change(struct inquiry *inquiry, struct change change)
{
    struct change *added = text_equal(change.before, change.after)
                               ? NULL
                               : LIST_ADD(&inquiry->summary->changes, inquiry->error);
    if (added)
        *added = change;
}

/* Of a device that came or went, only the name and the driver are of interest. */
static bool is_worth_listing(const char *key, const char *other_value)
{
    return !text_equal(other_value, "absent") || !text_starts_with(key, "device.") ||
           text_has(key, ".name") || text_has(key, ".driver_version");
}

void list_changes(struct inquiry *inquiry)
{
    const struct pairing *pairing = inquiry->latest;
    setting_list before = settings_of(pairing->before, true, NULL, NULL, inquiry->error);
    setting_list after = settings_of(pairing->after, true, name_as_before, pairing, inquiry->error);
    LIST_EACH (pair, &pairing->devices)
        if (pair->after)
            add_change(inquiry, (struct change){text_format("device.%s.id", pair->before),
                                                pair->before, pair->after});
    LIST_EACH (setting, &before) {
        const char *now = settings_find(&after, setting->key);
        /* An engine that failed did not get to say its version. */
        if (is_worth_listing(setting->key, now) &&
            !(text_starts_with(setting->key, "engine.") && text_equal(now, "absent")))
            add_change(inquiry, (struct change){setting->key, setting->value, now});
    }
    LIST_EACH (setting, &after)
        if (text_equal(settings_find(&before, setting->key), "absent") &&
            is_worth_listing(setting->key, "absent"))
            add_change(inquiry, (struct change){setting->key, "absent", setting->value});
    free(before.items);
    free(after.items);
}

const char *name_suspects(const struct result *summary)
{
    enum { MOST = 3 };
    static const char *const likeliest[] = {
        ".driver_version", "engine.",    "os.",      "cpu.",    "variable.",
        "mitigation.",     "treeprobe.", "library.", "memory.", "opencl."};
    const char *list = NULL;
    size_t named = 0;
    for (size_t i = 0; i < COUNT_OF(likeliest); i++)
        LIST_EACH (change, &summary->changes)
            if (named < MOST && (i == 0 ? text_has : text_starts_with)(change->key, likeliest[i])) {
                list = text_join(list, "; ",
                                 text_format("%s, from %.60s to %.60s", change->key, change->before,
                                             change->after));
                named++;
            }
    size_t others = summary->changes.count - named;
    return others ? text_join(list, "; and ", text_format("%zu listed under the changes", others))
                  : list;
}
