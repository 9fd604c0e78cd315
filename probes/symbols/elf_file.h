/* Reads the names of functions from the file of a library or program. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* A file that is missing or is not sound is one without symbols. */
struct elf_file {
    const unsigned char *bytes;
    size_t size;
};

struct elf_file elf_open(const char *path);
void elf_close(struct elf_file *file);

/* The linker's name of the function that holds an address of the file, or NULL. It lasts until the
 * file is closed. */
const char *elf_function_at(const struct elf_file *file, uintptr_t address);

bool elf_exports_function(const struct elf_file *file, const char *name);
