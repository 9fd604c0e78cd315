#include "probes/symbols/elf_file.h"

#include <fcntl.h>
#include <link.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

struct symbol_table {
    const unsigned char *symbols;
    size_t count;
    const char *names;
    size_t names_size;
};

struct elf_file elf_open(const char *path)
{
    int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0)
        return (struct elf_file){0};
    struct stat status;
    size_t size = fstat(descriptor, &status) == 0 ? (size_t)status.st_size : 0;
    void *bytes = mmap(NULL, size, PROT_READ, MAP_PRIVATE, descriptor, 0);
    close(descriptor);
    if (bytes == MAP_FAILED)
        return (struct elf_file){0};
    return (struct elf_file){.bytes = bytes, .size = size};
}

void elf_close(struct elf_file *file)
{
    if (file->bytes)
        munmap((void *)file->bytes, file->size);
    *file = (struct elf_file){0};
}

static bool holds(const struct elf_file *file, size_t offset, size_t size)
{
    return file->bytes && offset <= file->size && size <= file->size - offset;
}

/* False after the last section. */
static bool read_section(const struct elf_file *file, size_t index, ElfW(Shdr) * section)
{
    ElfW(Ehdr) header;
    if (!holds(file, 0, sizeof header))
        return false;
    memcpy(&header, file->bytes, sizeof header);
    size_t offset = header.e_shoff + index * sizeof *section;
    if (memcmp(header.e_ident, ELFMAG, SELFMAG) != 0 || index >= header.e_shnum ||
        !holds(file, offset, sizeof *section))
        return false;
    memcpy(section, file->bytes + offset, sizeof *section);
    return true;
}

static struct symbol_table find_table(const struct elf_file *file, unsigned type)
{
    ElfW(Shdr) section;
    ElfW(Shdr) names;
    for (size_t i = 0; read_section(file, i, &section); i++)
        if (section.sh_type == type && holds(file, section.sh_offset, section.sh_size) &&
            read_section(file, section.sh_link, &names) && names.sh_size > 0 &&
            holds(file, names.sh_offset, names.sh_size) &&
            file->bytes[names.sh_offset + names.sh_size - 1] == '\0')
            return (struct symbol_table){.symbols = file->bytes + section.sh_offset,
                                         .count = section.sh_size / sizeof(ElfW(Sym)),
                                         .names = (const char *)file->bytes + names.sh_offset,
                                         .names_size = names.sh_size};
    return (struct symbol_table){0};
}

/* False if the symbol is anything but a function that the file defines. */
static bool read_function(const struct symbol_table *table, size_t index, ElfW(Sym) * symbol)
{
    memcpy(symbol, table->symbols + index * sizeof *symbol, sizeof *symbol);
    return ELF64_ST_TYPE(symbol->st_info) == STT_FUNC && symbol->st_shndx != SHN_UNDEF &&
           symbol->st_name < table->names_size;
}

static const char *function_in(struct symbol_table table, uintptr_t address)
{
    ElfW(Sym) symbol;
    for (size_t i = 0; i < table.count; i++)
        if (read_function(&table, i, &symbol) && address - symbol.st_value < symbol.st_size)
            return table.names + symbol.st_name;
    return NULL;
}

/* Of several names for one function, the exported one is the one that people know. */
const char *elf_function_at(const struct elf_file *file, uintptr_t address)
{
    const char *exported = function_in(find_table(file, SHT_DYNSYM), address);
    return exported ? exported : function_in(find_table(file, SHT_SYMTAB), address);
}

bool elf_exports_function(const struct elf_file *file, const char *name)
{
    struct symbol_table table = find_table(file, SHT_DYNSYM);
    ElfW(Sym) symbol;
    for (size_t i = 0; i < table.count; i++)
        if (read_function(&table, i, &symbol) && strcmp(table.names + symbol.st_name, name) == 0)
            return true;
    return false;
}
