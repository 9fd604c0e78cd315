/* A helper program, such as tar or gnuplot, run to its end with its output caught. */
#pragma once

#include "base/buffer.h"
#include "base/os/process.h"

struct command_call {
    const char *const *arguments; /* ends with NULL */
    const struct environment *environment;
    const char *input; /* may be NULL */

    /* On `clock_seconds`, or 0. The program is killed then, or when we are asked to stop. */
    double deadline;
};

struct command_result {
    struct process_status status;
    bool was_cut_short;
    struct buffer output;  /* the caller frees it */
    const char *complaint; /* its standard error, in the innermost text scope */
};

/* Fails only if the program cannot be run. How it ended is in the status. */
bool command_run(const struct command_call *call, struct command_result *result,
                 struct error *error);

enum { COMMAND_STREAMS = 3 };

struct running_command {
    int id; /* 0 if it could not be started */
    int streams[COMMAND_STREAMS];
    double deadline;
};

/* The two halves of `command_run`, so that several programs can run at once. The second always
 * follows the first. */
struct running_command command_start(const struct command_call *call, struct error *error);
bool command_finish(struct running_command command, struct command_result *result,
                    struct error *error);

/* Fills an empty buffer with the output. A program that does not succeed is ERROR_FAILED. */
bool command_output(const struct command_call *call, struct buffer *output, struct error *error);

/* The error of `process_start` on either system. */
void command_cannot_run(const char *program, const char *reason, struct error *error);
