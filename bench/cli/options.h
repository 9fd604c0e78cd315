/* Options turn a command line into a request, and refuse one that makes no sense. */
#pragma once

#include "bench/cli/command.h"

/* `arguments` ends with NULL. `request_free` follows, even after a failure. */
bool options_parse(const struct command *command, const char *const *arguments,
                   struct request *request, struct error *error);
void request_free(struct request *request);

/* What an option sets, if that can have only one value: "--data", or "--param max_bin". NULL for an
 * option whose values add up. */
const char *option_subject(const char *name, const char *value);

/* option_rules.c: the rules that hold between options. */
bool options_fit_together(const struct request *request, struct error *error);

/* For `ab`: whether every option means something with a command after "--", and whether a side may
 * have these flags as its own. */
bool options_suit_a_command(const struct request *request, struct error *error);
bool options_suit_a_side(const text_list *flags, struct error *error);
