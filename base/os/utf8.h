/* UTF-8, decoded by the system, whatever the user's locale is. */
#pragma once

#include <stddef.h>
#include <stdint.h>

/* Reads the first character of `size` bytes, and gives its length. Gives 0 if it is broken. */
size_t utf8_decode(const char *bytes, size_t size, uint32_t *character);
