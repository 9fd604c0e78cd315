/* An option's help is the words of its row, unless it means something else to a command. */
#pragma once

#include "bench/cli/option_table.h"

/* NULL if the command does not take the option, or takes it and does nothing with it. */
const char *option_help(const struct option_row *row, unsigned command_bit);
