/* While the user's command runs as our child, it must get each signal as often as it would alone.
 * The relay passes on the signals that were sent to treeprobe only. There is one at a time. */
#pragma once

#include "base/os/process.h"

/* Call it before the command's pipes and threads are made. `relay_close` follows, even after a
 * failure. */
bool relay_open(struct error *error);

/* The id of a child that the relay needs for itself, or 0. */
int relay_helper(void);

/* Call it as soon as the command has started. */
void relay_begin(int command);

/* Call it whenever a wait ends. If Ctrl-Z has stopped the command, this process stops here too. */
void relay_pass_on(void);

/* If the command died of a signal that we got too, that counts as a request to stop. */
void relay_close(struct process_status ending);
