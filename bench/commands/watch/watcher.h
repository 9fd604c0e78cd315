/* A watcher runs the user's command, as often as it is asked to, and samples its processes. Each
 * run becomes a sample of the one case in the suite's result. */
#pragma once

#include "bench/commands/suite/suite.h"

struct watcher {
    struct suite *suite;
    struct usage_meter *usage;
    struct tail *tail;            /* NULL unless the output is hidden */
    size_t runs;                  /* that have started */
    struct process_status ending; /* of the last of them */
    bool was_interrupted;         /* a request to stop came during that one */

    /* The caller may change these before the first run. */
    struct environment environment; /* our own, without what treeprobe sets for its workers */
    bool hides_output;
};

/* Adds the case. `watcher_close` follows, even after a failure, and takes a zeroed watcher too. */
bool watcher_open(struct watcher *watcher, struct suite *suite, struct error *error);
void watcher_close(struct watcher *watcher);

/* A command that fails makes the case fail, and is no error. The result's moments are those of the
 * last run. */
bool watcher_run(struct watcher *watcher, struct error *error);
