/* An embedded file becomes a part of the executable when that is built, so that treeprobe is a
 * single file. */
#pragma once

#include "base/os/system.h"

/* Defines `name` as the text of a file, given by its path from the project's root. The compiler
 * does not report that dependency, so the Makefile reads it from these lines. */
#define EMBED_TEXT(name, path)                                                                     \
    __asm__(BEGIN_CONSTANTS #name ":\n.incbin \"" path "\"\n.byte 0\n" END_CONSTANTS);             \
    extern const char(name)[] __attribute__((visibility("hidden")))

/* The same for any bytes, which end at `name`_end. */
#define EMBED_BYTES(name, path)                                                                    \
    __asm__(BEGIN_CONSTANTS #name ":\n.incbin \"" path "\"\n" #name "_end:\n" END_CONSTANTS);      \
    extern const char(name)[] __attribute__((visibility("hidden"))),                               \
        name##_end[] __attribute__((visibility("hidden")))
