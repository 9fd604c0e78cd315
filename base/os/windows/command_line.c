#include "base/os/windows/command_line.h"

#include "base/os/file.h"
#include "base/os/system.h"
#include "base/os/windows/win32.h"

#include <string.h>

#define BATCH_VARIABLE "TREEPROBE_BATCH_LINE"

static const char *const ENDINGS[] = {".com", ".exe", ".bat", ".cmd"};

static bool has_ending(const char *path, const char *ending)
{
    return text_equal_any_case(text_or(strrchr(path, '.'), ""), ending);
}

bool program_is_batch_file(const char *program)
{
    return has_ending(program, ".bat") || has_ending(program, ".cmd");
}

/* By its attributes, because the Microsoft Store's python.exe is a link that cannot be opened. */
static const char *full_path_of_file(const char *path)
{
    wchar_t full[WIDE_ROOM] = L"";
    GetFullPathNameW(wide_of(path).text, WIDE_ROOM, full, NULL);
    bool is_file = !(GetFileAttributesW(full) & FILE_ATTRIBUTE_DIRECTORY);
    return is_file ? text_of_wide(full) : NULL; /* a missing file has all attributes */
}

/* A file without such an ending is no program. pyenv-win has a `python` that is a script for sh. */
static const char *program_at(const char *stem)
{
    const char *program = NULL;
    for (size_t i = 0; !program && i < COUNT_OF(ENDINGS); i++)
        program = full_path_of_file(
            has_ending(stem, ENDINGS[i]) ? stem : text_format("%s%s", stem, ENDINGS[i]));
    return program;
}

static const char *without_quotes(const char *folder)
{
    folder += strspn(folder, "\"");
    return text_part(folder, strcspn(folder, "\""));
}

const char *program_find(const char *name, const struct environment *environment)
{
    if (path_has_folder(name))
        return text_or(program_at(name), full_path_of_file(name));
    const char *path = NULL;
    for (const char *rest = environment_get(environment, "PATH"); rest && !path;) {
        const char *folder = without_quotes(text_split(&rest, *PATH_LIST_SEPARATOR));
        path = *folder ? program_at(text_format("%s/%s", folder, name)) : NULL;
    }
    return path ? path : program_at(name); /* cmd finds a program in the present folder too */
}

struct quoting {
    const char *special;      /* a word with one of these is put in quotes */
    const char *before_quote; /* what makes a quote inside it a plain character */
};

static const struct quoting FOR_PROGRAM = {.special = " \t\n\"", .before_quote = "\\"};

/* cmd knows no \", and a doubled quote keeps it inside the quotes, where & and | are plain. */
static const struct quoting FOR_CMD = {.special = " \t\"&|<>^()%!,;=", .before_quote = "\""};

/* The program splits its line itself. Backslashes count double there before a quote. */
static void add_argument(struct buffer *line, const char *word, struct quoting quoting)
{
    bool needs_quotes = !*word || strpbrk(word, quoting.special);
    buffer_join(line, " ", needs_quotes ? "\"" : word);
    for (; needs_quotes && *word; word++) {
        char after_backslashes = word[strspn(word, "\\")];
        if (*word == '"')
            buffer_add(line, quoting.before_quote);
        else if (after_backslashes == '"' || after_backslashes == '\0')
            buffer_add(line, "\\");
        buffer_add_bytes(line, word, 1);
    }
    buffer_add(line, needs_quotes ? "\"" : "");
}

static const char *join(const char *program, const char *const *arguments, struct quoting quoting)
{
    struct buffer line = {0};
    add_argument(&line, program, quoting);
    for (; *arguments; arguments++)
        add_argument(&line, *arguments, quoting);
    return text_or(buffer_finish(&line), "");
}

/* No quoting keeps cmd from expanding %NAME% in its line, but it expands no variable's value. */
const char *command_line_make(const char *program, const char *const *arguments,
                              struct environment *environment, struct error *error)
{
    if (!program_is_batch_file(program))
        return join(program, arguments, FOR_PROGRAM);
    const char *line = join(program, arguments, FOR_CMD);
    if (strpbrk(line, "\r\n")) {
        error_set(error, ERROR_UNAVAILABLE,
                  "cannot run %s: a batch file takes no argument with a line break", program);
        return NULL;
    }
    environment_set(environment, BATCH_VARIABLE, line, error);
    wchar_t system[MAX_PATH] = L"";
    GetSystemDirectoryW(system, COUNT_OF(system));
    return text_format("\"%s\\cmd.exe\" /d /e:on /v:off /s /c \"%%" BATCH_VARIABLE "%%\"",
                       text_of_wide(system));
}
