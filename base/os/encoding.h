/* Windows programs often start a text file with a byte-order mark, and PowerShell writes UTF-16. */
#pragma once

#include "base/buffer.h"

/* By the mark at its start. */
bool text_is_utf16(const char *bytes);

/* Drops a byte-order mark, and turns UTF-16 into UTF-8. Other bytes stay as they are. It makes no
 * string, so several threads may call it at once. */
bool utf8_from_marked_text(struct buffer *text, struct error *error);
