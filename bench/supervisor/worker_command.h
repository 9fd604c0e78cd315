/* The command line that makes the user's interpreter a worker. bench/engines/python.h describes
 * such a worker. */
#pragma once

#include "base/text.h"

/* `folder` holds our Python modules. It only sets the error on failure. */
void python_worker_command(const char *interpreter, const char *folder, text_list *arguments,
                           struct error *error);
