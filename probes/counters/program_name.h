/* The name of the program behind a process id that a GPU's driver has given. */
#pragma once

/* NULL if it cannot be told. */
const char *program_name_of(const char *root, unsigned id);
