/* Help, the manual page and shell completion, all from the tables of commands and options. */
#pragma once

#include "bench/cli/command.h"

#include <stdio.h>

void manual_write_help(const struct command *commands, size_t count, FILE *out);
void manual_write_command_help(const struct command *command, FILE *out);
void manual_write_page(const struct command *commands, size_t count, FILE *out);

/* For bash, and for zsh after bashcompinit. */
void manual_write_completion(const struct command *commands, size_t count, FILE *out);
