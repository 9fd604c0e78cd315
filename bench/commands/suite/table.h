/* The user's table, as the supervisor handles it. One worker reads the file, once. Its numbers then
 * stay in a file in memory, from which every later worker copies them. */
#pragma once

#include "bench/commands/suite/suite.h"

/* It comes first, so that a bad file or too many --rows are refused before anything runs. Without
 * --data it does nothing. */
suite_stage stage_read_table;

/* The same with the objective given, whatever the request says. */
bool suite_read_table(struct suite *suite, enum objective_choice objective, struct error *error);

/* Takes over the table that another suite has read, if both ask for the same. Otherwise it reads
 * its own. */
bool suite_share_table(struct suite *suite, const struct suite *other, struct error *error);

enum objective_choice objective_choice_of(enum objective objective);
