/* The input is all the text of a file or a pipe, unpacked if it is gzip, and decoded if it is
 * UTF-16. It is kept in memory, because a pipe gives its bytes only once and the reader goes over
 * them several times. */
#pragma once

#include "base/buffer.h"
#include "bench/protocol/table_options.h"

/* A file that is not delimited text is copied to this descriptor instead, for a Python worker. */
struct handover {
    int descriptor;
    enum table_format format;
};

/* Closes the descriptor. The text has no NUL in it. `buffer_free` follows, even after a failure. */
bool input_read(int descriptor, struct buffer *text, struct handover *handover,
                struct error *error);
