/* What the spawner offers to the other files for Linux. */
#pragma once

/* Runs a function in a copy of this process, with all signals blocked and the two descriptors as
 * its only link to us: it gets `theirs`, and closes `ours`. The function may make only system
 * calls. Gives the copy's id, or 0. */
int spawn_copy(void (*function)(int theirs), int ours, int theirs);
