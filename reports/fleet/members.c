/* Which files are of the same machine. A result's own `machine` says so, where that tells machines
 * apart. Otherwise the file's name does. */
#include "base/intern.h"
#include "base/os/file.h"
#include "reports/fleet/member.h"
#include "reports/result/schema.h"

#include <stdlib.h>
#include <string.h>

struct entry {
    const struct result_file *file;
    bool is_after;
    const char *stem, *machine; /* interned; the second may be NULL */
};

typedef LIST(struct entry) entry_list;

const struct result *measured_in(const struct result_file *file)
{
    const struct result *result = file && !file->problem ? &file->result : NULL;
    if (result && result->kind == RESULT_CHECK)
        return result_newest(result);
    return result && !result->inputs.count && !result->machines.count ? result : NULL;
}

/* A run that was cut short leaves NAME.partial.json beside the older NAME.json. */
static const char *stem_of(const char *path)
{
    const char *const partial = ".partial";
    const char *stem = path_with_ending(path_name(path), "");
    if (text_ends_with(stem, partial))
        stem = text_part(stem, strlen(stem) - strlen(partial));
    return intern(stem);
}

static entry_list entries_of(const result_file_list *files, size_t before_count,
                             struct error *error)
{
    entry_list entries = {0};
    LIST_EACH (file, files) {
        const struct result *result = measured_in(file);
        bool has_name = result && !text_is_empty(result->machine);
        struct entry *entry = LIST_ADD(&entries, error);
        if (entry)
            *entry = (struct entry){.file = file,
                                    .is_after = file >= files->items + before_count,
                                    .stem = stem_of(file->path),
                                    .machine = has_name ? intern(result->machine) : NULL};
    }
    return entries;
}

/* The file of the same name in the other folder, or NULL. */
static const struct entry *twin_of(const entry_list *entries, const struct entry *entry)
{
    LIST_EACH (other, entries)
        if (other->is_after != entry->is_after && other->stem == entry->stem)
            return other;
    return NULL;
}

/* As "localhost" may be. */
static bool is_repeated(const entry_list *entries, const struct entry *entry)
{
    LIST_EACH (other, entries)
        if (entry->machine && other->machine == entry->machine &&
            other->is_after == entry->is_after && other->stem != entry->stem)
            return true;
    return false;
}

/* Containers get a new host name each time, and then none is. */
static bool is_any_machine_on_both_sides(const entry_list *entries)
{
    LIST_EACH (entry, entries)
        LIST_EACH (other, entries)
            if (entry->machine && other->machine == entry->machine &&
                other->is_after != entry->is_after)
                return true;
    return false;
}

static const char *name_of(const entry_list *entries, const struct entry *entry, bool names_last)
{
    const struct entry *twin = twin_of(entries, entry);
    if (!twin)
        return text_or(entry->machine, entry->stem);
    if (!names_last || is_repeated(entries, entry) || is_repeated(entries, twin))
        return entry->stem;
    return text_or(entry->machine, text_or(twin->machine, entry->stem));
}

static struct member *member_named(member_list *members, const char *name, struct error *error)
{
    LIST_EACH (member, members)
        if (member->row.name == name)
            return member;
    struct member *member = LIST_ADD(members, error);
    if (member) {
        record_init(&machine_record, &member->row);
        member->row.name = name;
    }
    return member;
}

/* A file without a result is the oldest of all. */
static int compare_ages(const struct result_file *a, const struct result_file *b)
{
    const struct result *first = measured_in(a);
    const struct result *second = measured_in(b);
    if (!first || !second)
        return (first != NULL) - (second != NULL);
    return strcmp(text_or(first->started, ""), text_or(second->started, ""));
}

static bool is_whole(const struct result_file *file)
{
    return measured_in(file) && !measured_in(file)->partial;
}

/* The last baseline counts most, so it is the newest whole one. */
static int by_worth(const void *left, const void *right)
{
    const struct result_file *a = *(const struct result_file *const *)left;
    const struct result_file *b = *(const struct result_file *const *)right;
    int order = is_whole(a) != is_whole(b) ? is_whole(a) - is_whole(b) : compare_ages(a, b);
    return order ? order : (a > b) - (a < b);
}

static void add_file(struct member *member, const struct entry *entry, struct error *error)
{
    if (entry->is_after) {
        if (!member->after || compare_ages(entry->file, member->after) >= 0)
            member->after = entry->file;
        return;
    }
    const struct result_file **added =
        list_add(&member->baselines, sizeof(const struct result_file *), error);
    if (!added)
        return;
    *added = entry->file;
    qsort(member->baselines.items, member->baselines.count, sizeof(const struct result_file *),
          by_worth);
}

member_list members_of(const result_file_list *files, size_t before_count, struct error *error)
{
    entry_list entries = entries_of(files, before_count, error);
    bool names_last = is_any_machine_on_both_sides(&entries);
    member_list members = {0};
    LIST_EACH (entry, &entries) {
        struct member *member = member_named(&members, name_of(&entries, entry, names_last), error);
        if (member)
            add_file(member, entry, error);
    }
    free(entries.items);
    return members;
}

void members_free(member_list *members)
{
    LIST_EACH (member, members) {
        free(member->baselines.items);
        free(member->shifts.items);
        free(member->traits.items);
    }
    free(members->items);
}

bool fleet_is_in(const result_file_list *files, size_t before_count, struct error *error)
{
    entry_list entries = entries_of(files, before_count, error);
    const char *machine = NULL;
    bool has_several_machines = false;
    size_t twins = 0;
    LIST_EACH (entry, &entries) {
        twins += entry->is_after && twin_of(&entries, entry);
        has_several_machines |= machine && entry->machine && entry->machine != machine;
        machine = text_or(machine, entry->machine);
    }
    bool is_fleet = twins >= 2 || (has_several_machines && is_any_machine_on_both_sides(&entries));
    free(entries.items);
    return is_fleet;
}
