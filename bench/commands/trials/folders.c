#include "bench/commands/trials/folders.h"

#include "base/intern.h"
#include "base/os/file.h"
#include "bench/commands/trials/caches.h"

#include <stdlib.h>

/* Only the caches that the advice names are moved, so deleting them does what the trial did. */
static struct trial_notes try_empty_caches(const struct trial *trial, struct error *error)
{
    static const char *const evidence[] = {
        [TRIAL_UNCLEAR] = NULL,
        [TRIAL_FAILS_TOO] = "An empty kernel cache does not help.",
        [TRIAL_CURES] = "It works with an empty kernel cache.",
        [TRIAL_NEEDS_NO_CURE] = "It worked when run again, so the fault comes and goes.",
    };
    kernel_cache_list caches =
        kernel_caches_of(trial->backend, &trial->suite->site.environment.variables, error);
    text_list variables = {0};
    const char *paths = NULL;
    LIST_EACH (cache, &caches) {
        if (file_info(cache->path).kind != FILE_FOLDER)
            continue;
        text_list_add(&variables, cache->variable, error);
        paths = text_join(paths, " and ", cache->path);
    }
    enum trial_answer answer = paths ? trial_in_scratch(trial, &variables, error) : TRIAL_UNCLEAR;
    struct trial_notes notes = {.evidence = evidence[answer]};
    if (answer == TRIAL_CURES)
        notes.remedy = intern(text_format("Delete the cached kernels in %s", paths));
    free(variables.items);
    free(caches.items);
    return notes;
}

struct trial_notes experiment_with_folders(const struct trial *trial, enum outcome outcome,
                                           struct error *error)
{
    /* Each trial of a hang would take the whole timeout. */
    if (outcome == OUTCOME_TIMED_OUT)
        return (struct trial_notes){0};
    struct trial_notes notes = trial_with_writable_folders(trial, error);
    return notes.remedy ? notes : try_empty_caches(trial, error);
}
