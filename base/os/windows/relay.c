/* Ctrl-C and its like only ever come from the console, which the command shares. So there is
 * nothing to pass on. */
#include "base/os/relay.h"

bool relay_open(struct error *error)
{
    (void)error;
    return true;
}

int relay_helper(void)
{
    return 0;
}

void relay_begin(int command)
{
    (void)command;
}

void relay_pass_on(void)
{
}

void relay_close(struct process_status ending)
{
    (void)ending;
}
