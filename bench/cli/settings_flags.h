/* The files of --params are read with the options, because they stand in for other flags. */
#pragma once

#include "bench/commands/suite/request.h"

/* Reads the files. Where no flag says otherwise, they also choose the engines, the objective, and
 * the classes and columns of a generated table. `picks_task` is false for a command that reruns a
 * case, which has its objective already. */
bool settings_flags_read(struct request *request, bool picks_task, struct error *error);

/* FILE or ENGINE:FILE, so that it names the same file from any folder. */
const char *settings_flag_with_absolute_path(const char *word);

/* Fails if two files are for one library, which would use only the last. That is how a side's file
 * replaces a common one, so this is for the command line alone. */
bool settings_files_are_distinct(const struct request *request, struct error *error);
