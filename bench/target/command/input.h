/* Gives each run of a command the whole of treeprobe's standard input. A file is wound back. What
 * comes from a pipe is kept in memory as the command takes it, and later runs get that first. So
 * nothing waits for the end of a pipe unless the command itself does. */
#pragma once

#include "base/os/descriptor.h"
#include "base/os/thread.h"

#include <stdatomic.h>

enum input_use {
    INPUT_AS_IT_IS,       /* for a single run */
    INPUT_REPEATED,       /* a terminal is left to the command */
    INPUT_REPEATED_UNSEEN /* a terminal becomes an empty input, as nobody would see a prompt */
};

/* It must stay where it is until it is closed. */
struct input {
    struct pipe_ends pipe; /* `reading` is for the command; NO_DESCRIPTOR stands for our own */
    struct thread feeder;
    bool has_feeder;
    atomic_bool is_over;
    int failure; /* the errno, if the input could not be kept */
};

/* Around each run. `input_close` follows, even after a failure. */
bool input_open(struct input *input, enum input_use use, struct error *error);
void input_close(struct input *input, struct error *error);
