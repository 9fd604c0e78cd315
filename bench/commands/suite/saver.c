#include "bench/commands/suite/saver.h"

#include "base/os/clock.h"
#include "base/os/file.h"
#include "reports/render/own_files.h"
#include "reports/result/store.h"

/* Saving takes at most this share of the run. */
static const double SAVING_SHARE = 0.03;

/* A save competes with the job that runs meanwhile. After so long, that job is long enough not to
 * feel it. */
static const double CATCH_UP_AFTER_S = 2;

/* An earlier file stays until the new result is complete. A pipe or a device is written once. */
struct saver saver_for(const char *path)
{
    struct saver saver = {.path = path, .live_path = path};
    struct file_info info = path ? file_info(path) : (struct file_info){0};
    if (info.kind == FILE_SPECIAL)
        saver.live_path = NULL;
    if (info.kind == FILE_REGULAR && info.bytes > 0)
        saver.live_path = path_beside(path, ".partial.json", is_own_result);
    return saver;
}

bool saver_save_now(struct saver *saver, const struct result *result, struct error *error)
{
    if (!saver->live_path)
        return true;
    struct text_scope scope = text_scope_open();
    double start = clock_seconds();
    bool ok = result_save(result, result_write_json, saver->live_path, error);
    saver->next_save_at = start + (clock_seconds() - start) / SAVING_SHARE;
    saver->is_behind = false;
    text_scope_close(scope);
    return ok;
}

bool saver_note_change(struct saver *saver, const struct result *result, struct error *error)
{
    double now = clock_seconds();
    if (now >= saver->next_save_at)
        return saver_save_now(saver, result, error);
    saver->is_behind = true;
    saver->behind_since = now;
    return true;
}

void saver_catch_up(struct saver *saver, const struct result *result)
{
    if (saver->is_behind && clock_seconds() >= saver->behind_since + CATCH_UP_AFTER_S)
        saver_save_now(saver, result, &(struct error){0});
}

bool saver_finish(struct saver *saver, const struct result *result, struct error *error)
{
    if (saver->path && !result_save(result, result_write_json, saver->path, error))
        return false;
    if (saver->live_path && !text_equal(saver->live_path, saver->path))
        remove(saver->live_path);
    return true;
}
