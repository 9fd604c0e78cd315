/* The input is all the text of a file or a pipe, unpacked if it is gzip. It is kept in memory,
 * because a pipe gives its bytes only once and the reader goes over them several times. */
#pragma once

#include "base/buffer.h"

/* Closes the descriptor. The text has no NUL in it. `buffer_free` follows, even after a failure. */
bool input_read(int descriptor, struct buffer *text, struct error *error);
