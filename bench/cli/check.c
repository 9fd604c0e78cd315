/* check: records a baseline, or holds the machine against it. */
#include "bench/cli/command.h"

enum exit_code command_check(const struct command *command, const struct request *request,
                             struct error *error)
{
    return command_measure(command, request, error);
}
