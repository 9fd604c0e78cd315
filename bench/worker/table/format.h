/* A file's format is told from its first bytes, and never from its name. So a pipe works, and so
 * does a libsvm file called "train.txt". */
#pragma once

#include "bench/protocol/table_options.h"

/* A NUL must follow the bytes. */
enum table_format format_recognise(const char *bytes, size_t size);

/* Of bytes that seem to be delimited text: the format that they really have, such as "an HDF5
 * file", or NULL. */
const char *format_name_unread(const char *bytes, size_t size);

const char *after_byte_order_mark(const char *text);
