#pragma once

#include "bench/cli/command.h"

/* `arguments` ends with NULL. `request_free` follows, even after a failure. */
bool options_parse(const struct command *command, char **arguments, struct request *request,
                   struct error *error);
void request_free(struct request *request);
