/* From the text of an option's value to its typed place in a request. */
#pragma once

#include "bench/cli/option_table.h"

bool option_store(const struct option_row *row, const char *value, struct request *request,
                  struct error *error);

bool option_takes_a_list(const struct option_row *row);
bool option_takes_a_side(const struct option_row *row);

/* Such as 10k and 10000. */
bool option_values_are_one(const struct option_row *row, const char *a, const char *b);
