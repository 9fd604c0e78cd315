#include "bench/commands/trials/trial.h"

#include "base/intern.h"
#include "base/os/file.h"
#include "bench/commands/trials/caches.h"

#include <stdlib.h>
#include <string.h>

enum trial_answer trial_in_scratch(const struct trial *trial, const text_list *variables,
                                   struct error *error)
{
    const struct environment *usual = &trial->suite->site.environment.variables;
    /* Without a scratch folder the failure is still worth reporting. */
    const char *folder = scratch_make(usual, &(struct error){0});
    if (!folder)
        return TRIAL_UNCLEAR;
    struct environment changed = {0};
    environment_copy(&changed, usual, error);
    LIST_EACH (variable, variables)
        environment_set(&changed, *variable, folder, error);
    enum outcome outcome = trial->run(trial, &changed, error);
    environment_free(&changed);
    scratch_remove(folder);
    if (outcome != OUTCOME_OK)
        return outcome == OUTCOME_SKIPPED ? TRIAL_UNCLEAR : TRIAL_FAILS_TOO;
    outcome = trial->run(trial, usual, error);
    if (outcome == OUTCOME_SKIPPED)
        return TRIAL_UNCLEAR;
    return outcome == OUTCOME_OK ? TRIAL_NEEDS_NO_CURE : TRIAL_CURES;
}

/* A folder that does not exist yet would be made in the nearest one that does. */
static bool can_write_in(const char *path)
{
    struct file_info info = file_info(path);
    while (info.kind == FILE_MISSING) {
        const char *slash = strrchr(path, '/');
        if (!slash)
            return !file_info(".").is_read_only;
        path = text_part(path, (size_t)(slash - path));
        info = file_info(*path ? path : "/");
    }
    return info.kind == FILE_FOLDER && !info.is_read_only;
}

static void list_unwritable(const struct trial *trial, text_list *folders, text_list *variables,
                            struct error *error)
{
    const struct environment *environment = &trial->suite->site.environment.variables;
    const char *home = environment_get(environment, "HOME");
    bool moves_home = home && !can_write_in(home);
    if (moves_home) {
        text_list_add(folders, home, error);
        text_list_add(variables, "HOME", error);
    }
    kernel_cache_list caches = kernel_caches_of(trial->backend, environment, error);
    LIST_EACH (cache, &caches) {
        if ((moves_home && cache->is_under_home) || can_write_in(cache->path))
            continue;
        text_list_add_once(folders, cache->path, error);
        text_list_add_once(variables, cache->variable, error);
    }
    free(caches.items);
}

static const char *join_with_and(const text_list *texts)
{
    const char *joined = NULL;
    LIST_EACH (text, texts)
        joined = text_join(joined, " and ", *text);
    return joined;
}

struct trial_notes trial_with_writable_folders(const struct trial *trial, struct error *error)
{
    text_list folders = {0};
    text_list variables = {0};
    struct trial_notes notes = {0};
    list_unwritable(trial, &folders, &variables, error);
    if (variables.count && trial_in_scratch(trial, &variables, error) == TRIAL_CURES) {
        notes.evidence = intern(text_format(
            "It cannot write in %s, and works with a writable folder.", join_with_and(&folders)));
        notes.remedy =
            intern(text_format("Set %s to a writable folder.", join_with_and(&variables)));
    }
    free(folders.items);
    free(variables.items);
    return notes;
}
