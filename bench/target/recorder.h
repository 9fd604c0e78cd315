/* A recorder keeps the answers of the first runs of the user's work at a site. Each run gets a
 * folder, which reports/answers/recording.h describes. */
#pragma once

#include "base/os/environment.h"
#include "base/os/file.h"

#include <stdio.h>

struct site;

/* All zeros records nothing. */
struct recorder {
    const char *folder;
    const char *file; /* that the work writes, or NULL */
    size_t wanted;    /* so many runs that work */
    bool traces;      /* they have the wrappers on */

    size_t runs, worked, traced; /* the last of those that worked */
    const char *run_folder;      /* while a run is recorded */
    struct file_info file_before;
};

/* Says whether the next run is to be recorded, and sets its variables either way. */
bool recorder_begin(struct recorder *recorder, struct environment *variables, struct error *error);

/* Where a command's output belongs; NULL unless a run is being recorded. The caller closes it. */
FILE *recorder_open_printed(const struct recorder *recorder);

/* Follows `recorder_begin`, once the run is over. Gives the seconds that recording took of it. */
double recorder_end(struct site *site, bool has_worked, struct error *error);
