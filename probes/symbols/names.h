/* Turns the linker's names of functions into ones for people. Strings belong to the innermost text
 * scope. */
#pragma once

/* "_ZN1a1bIiEEvT_" becomes "void a::b<int>(int)". Any other name stays as it is, and so does each
 * on a machine without the C++ library. */
const char *name_demangle(const char *name);

/* "void a::b<int>(int) [clone .cold]" becomes "a::b". A lambda gets the name of its function. */
const char *name_shorten(const char *demangled);
