/* The sides of `ab` and the steps of `bisect`, as the command line gives them. */
#pragma once

#include "bench/cli/command.h"

/* Gives the request its variants, if its command has any. It refuses what is wrong with any of
 * them, before one is run. */
bool variants_read(const struct command *command, struct request *request, struct error *error);
