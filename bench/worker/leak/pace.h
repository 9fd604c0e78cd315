/* The pace of a loop is how long it goes on. That depends on what it has seen so far. */
#pragma once

#include "bench/protocol/job.h"

/* For a loop that has just been judged. */
struct loop_limit pace_limit(const struct loop *loop, const struct loop_job *job);

/* Whether it has lost so much that more cycles would only harm the machine. */
bool pace_leak_is_huge(const struct loop *loop);
