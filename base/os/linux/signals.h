/* What signals.c offers to the other files for Linux. */
#pragma once

/* Ignores and blocks exactly the signals that were so when treeprobe started. It makes only system
 * calls, so it may run between fork and exec. */
void signals_restore(void);

/* `self_obey_stop_request` will die of this signal. */
void signals_note_stop(int number);
