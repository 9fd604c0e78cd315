/* The strings that a result keeps. An interned string lives as long as the process, and equal
 * strings are stored once. So the records of a result can be copied by assignment, and a thousand
 * results share their keys and units. Only one thread at a time may intern. */
#pragma once

/* The interned NULL is NULL. */
const char *intern(const char *text);
