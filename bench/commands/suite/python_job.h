/* A job whose worker is the user's own Python. */
#pragma once

#include "bench/commands/suite/suite.h"

/* Runs it as `supervise` does, and adds the interpreter and its packages to the result's facts. */
bool python_job_run(struct suite *suite, const struct job *job, struct child_setup setup,
                    struct tick tick, struct job_result *result, struct error *error);
