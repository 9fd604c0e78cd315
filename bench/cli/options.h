/* Options turn a command line into a request, and refuse one that makes no sense. */
#pragma once

#include "bench/cli/command.h"

/* `arguments` ends with NULL. `request_free` follows, even after a failure. */
bool options_parse(const struct command *command, const char *const *arguments,
                   struct request *request, struct error *error);
void request_free(struct request *request);

/* option_rules.c: the rules that hold between options. */
bool options_fit_together(const struct request *request, struct error *error);
