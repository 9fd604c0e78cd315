/* A runner is a side while it is measured. It plans the side's cases, and gives their arms. */
#pragma once

#include "bench/commands/suite/suite.h"
#include "bench/target/command/watcher.h"

struct runner {
    struct suite suite;
    struct watcher watcher; /* if the side runs a command */
};

/* It shares the other's table if that is the same. `other` may be NULL or zeroed. `runner_close`
 * follows, even after a failure, and takes a zeroed runner too. */
bool runner_open(struct runner *runner, const struct variant *side, const struct runner *other,
                 struct error *error);
void runner_close(struct runner *runner);

struct arm runner_arm(struct runner *runner, size_t case_index);

/* Adds the side's findings, and hands its result over. */
struct result runner_conclude(struct runner *runner, bool is_complete, struct error *error);
