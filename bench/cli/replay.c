#include "bench/commands/bundle/replay.h"
#include "bench/cli/command.h"
#include "reports/render/terminal.h"
#include "reports/result/store.h"

enum exit_code command_replay(const struct command *command, const struct request *request,
                              struct error *error)
{
    (void)command;
    struct result result;
    result_init(&result);
    if (replay_bundle(request, &result, error)) {
        if (request->json)
            result_write_json(&result, stdout, error);
        else
            terminal_write(&result, request->shows_all, stdout, error);
    }
    enum exit_code code = exit_code_of(&result, request);
    result_free(&result);
    return code;
}
