/* A suite is one command's work. Its stages fill a result, one job at a time, and that result
 * reaches the disk as it grows. */
#pragma once

#include "bench/commands/suite/progress.h"
#include "bench/commands/suite/request.h"
#include "bench/commands/suite/saver.h"
#include "bench/target/site.h"
#include "probes/counters/usage.h"

typedef LIST(struct case_spec) spec_list;

struct suite {
    const struct request *request;
    struct result result;
    const struct result *baseline; /* that `check` holds the result against, or NULL */
    struct saver saver;
    struct progress progress;
    double started_at;
    struct site site; /* in the request's environment */

    /* From probing the machine. */
    bool
        workers_have_valgrind; /* as when treeprobe itself runs under it, and children are traced */
    const char *driver_folder; /* of the drivers that workers get, if some had to be left out */
    text_list driver_libraries; /* the paths of all that the OpenCL loader brings in */
    text_list devices;          /* the ids that --device stands for */
    text_list unloadable;       /* the libraries that have their finding cannot-import */
    spec_list backends;         /* each engine on each of its devices, with no task yet */

    struct usage_meter *usage; /* from the first control on */
    struct usage usage_at_control;

    bool has_command_ending; /* `watch` ends as its command did */
    struct process_status command_ending;
};

/* `path` is that of the finished result, or NULL to save none. `suite_close` follows, even after a
 * failure. */
bool suite_open(struct suite *suite, const struct request *request, enum result_kind kind,
                const char *path, struct error *error);
void suite_close(struct suite *suite);

/* Says that the result has grown. It is saved now or soon. Fails if the error is set already. */
bool suite_checkpoint(struct suite *suite, struct error *error);

/* Saves the result as it stands, still marked as partial. */
bool suite_save_partial(struct suite *suite, struct error *error);

/* Marks the result complete, and puts it in its place. */
bool suite_finish(struct suite *suite, struct error *error);
