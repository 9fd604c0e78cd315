#include "base/os/command.h"

#include "base/os/clock.h"
#include "base/os/descriptor.h"
#include "base/os/self.h"
#include "base/text.h"

#include <string.h>

static void wait_until(int id, double deadline, struct command_result *result)
{
    const double poll_s = 0.01;
    while (!process_has_ended(id) && clock_seconds() < deadline && !self_is_asked_to_stop())
        clock_pause(poll_s);
    result->was_cut_short = !process_has_ended(id);
    result->status = process_end(id);
}

/* Files in memory stand in for pipes, so that neither side can block the other. */
struct running_command command_start(const struct command_call *call, struct error *error)
{
    struct running_command command = {.deadline = call->deadline};
    struct process_plan plan = {.arguments = call->arguments,
                                .environment = call->environment,
                                .descriptor_count = COMMAND_STREAMS,
                                .is_tied_to_us = call->deadline > 0};
    bool ok = true;
    for (int i = 0; i < COMMAND_STREAMS; i++) {
        const char *start = i == STANDARD_INPUT ? text_or(call->input, "") : "";
        command.streams[i] = descriptor_open_memory("a helper's text", start, strlen(start), error);
        plan.descriptors[i] = command.streams[i];
        ok = ok && command.streams[i] != NO_DESCRIPTOR;
    }
    command.id = ok ? process_start(&plan, error) : 0;
    return command;
}

bool command_finish(struct running_command command, struct command_result *result,
                    struct error *error)
{
    *result = (struct command_result){0};
    struct buffer complaint = {0};
    if (command.id && command.deadline > 0)
        wait_until(command.id, command.deadline, result);
    else if (command.id)
        result->status = process_wait(command.id);
    bool ok = command.id &&
              descriptor_contents(command.streams[STANDARD_OUTPUT], &result->output, error) &&
              descriptor_contents(command.streams[STANDARD_ERROR], &complaint, error);
    result->complaint = buffer_finish(&complaint);
    for (int i = 0; i < COMMAND_STREAMS; i++)
        descriptor_close(&command.streams[i]);
    return ok;
}

bool command_run(const struct command_call *call, struct command_result *result,
                 struct error *error)
{
    return command_finish(command_start(call, error), result, error);
}

bool command_output(const struct command_call *call, struct buffer *output, struct error *error)
{
    struct command_result result;
    bool ok = command_run(call, &result, error) &&
              (process_succeeded(result.status) ||
               FAIL(error, ERROR_FAILED, "%s failed (%s): %s", call->arguments[0],
                    process_describe(result.status), result.complaint));
    if (!ok)
        buffer_free(&result.output);
    *output = result.output;
    return ok;
}

void command_cannot_run(const char *program, const char *reason, struct error *error)
{
    if (text_ends_with(program, ".py"))
        reason = text_format("%s. For a Python script, write `python %s`", reason, program);
    error_set(error, ERROR_UNAVAILABLE, "cannot run %s: %s", program, reason);
}
