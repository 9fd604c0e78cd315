/* UTF-8, decoded by the system, whatever the user's locale is. */
#pragma once

#include <stddef.h>
#include <stdint.h>

/* Reads the first character of `size` bytes, and gives its length. Gives 0 if it is broken. */
size_t utf8_decode(const char *bytes, size_t size, uint32_t *character);

/* Takes little-endian UTF-16. Gives the number of bytes that it wrote, or 0 if the text is broken.
 */
size_t utf8_from_utf16(const void *bytes, size_t size, char *out, size_t room);
