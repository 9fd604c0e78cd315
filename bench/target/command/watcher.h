/* A watcher runs the user's command, as often as it is asked to, and samples its processes. Each
 * run becomes a sample of the one case in the site's result. */
#pragma once

#include "bench/target/command/launch.h"
#include "bench/target/target.h"

struct watcher {
    struct site *site;
    struct launch_plan plan;
    text_list arguments;
    struct environment environment; /* the site's, without what treeprobe sets for its workers */
    struct usage_meter *usage;
    size_t runs;                  /* that have started */
    struct process_status ending; /* of the last of them */
    bool was_interrupted;         /* a request to stop came during that one */
};

/* Adds the case. The plan needs only the arguments, the input and the output. If its input is
 * unseen, so is its output. `watcher_close` follows, even after a failure, and takes a zeroed
 * watcher too. */
bool watcher_open(struct watcher *watcher, struct site *site, struct launch_plan plan,
                  struct error *error);
void watcher_close(struct watcher *watcher);

/* The result's moments are those of the arm's last run. */
struct arm watcher_arm(struct watcher *watcher);
