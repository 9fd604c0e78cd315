/* A saver keeps a growing result on disk, so that a kill or a frozen machine loses only the last
 * few seconds. Each save writes the whole file, so saves are spaced by how long they take. */
#pragma once

#include "reports/result/result.h"

struct saver {
    const char *path;      /* of the finished result; NULL to save none */
    const char *live_path; /* where it is kept meanwhile; NULL for a pipe or a device */
    double next_save_at;
    bool is_behind;      /* the result has changed since it was saved */
    double behind_since; /* of the latest change */
};

struct saver saver_for(const char *path);

/* Saves the result, unless the last save was too recent. */
bool saver_note_change(struct saver *saver, const struct result *result, struct error *error);

/* For the wait on a long job: saves what has been put off. A failure shows at the next change. */
void saver_catch_up(struct saver *saver, const struct result *result);

bool saver_save_now(struct saver *saver, const struct result *result, struct error *error);

/* Puts the finished result in its place. */
bool saver_finish(struct saver *saver, const struct result *result, struct error *error);
