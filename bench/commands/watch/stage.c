#include "bench/commands/watch/stage.h"

#include "base/os/self.h"
#include "bench/commands/timing/controls.h"
#include "bench/commands/watch/watcher.h"
#include "reports/analysis/findings.h"

/* For `compare`. They cannot run beside the command, so they come in a row before and after it. */
static bool time_controls(struct suite *suite, struct error *error)
{
    enum { IN_A_ROW = 4 };
    bool ok = true;
    for (int i = 0; ok && i < IN_A_ROW; i++)
        ok = suite_time_controls(suite, error);
    return ok;
}

bool stage_watch(struct suite *suite, struct error *error)
{
    struct watcher watcher;
    bool ok = watcher_open(&watcher, suite, error);
    const struct bench_case *item = suite->result.cases.items;
    size_t runs = MAX_OF(suite->request->repeats, 1);
    for (size_t i = 0; ok && i < runs && !status_failed(&item->status); i++)
        ok = time_controls(suite, error) && watcher_run(&watcher, error);
    ok = ok && time_controls(suite, error);
    suite->has_command_ending =
        watcher.was_interrupted || (watcher.runs > 0 && !self_is_asked_to_stop());
    suite->command_ending = watcher.ending;
    watcher_close(&watcher);
    if (item && item->samples.count > 0)
        find_watch_problems(&suite->result, error);
    return ok;
}
