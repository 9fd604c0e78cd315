/* `run` and `check` test the whole machine. That is done in parts, and --parts can name some. */
#pragma once

#include "bench/commands/suite/suite.h"

/* Fails unless the word names a part. */
bool part_check_name(const char *name, struct error *error);

/* Runs the parts that the request asks for. */
suite_stage stage_parts;
