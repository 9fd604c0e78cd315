#include "reports/result/command_line.h"

#include "base/buffer.h"
#include "base/intern.h"
#include "base/os/environment.h"
#include "base/os/escape.h"
#include "base/os/file.h"
#include "base/os/pattern.h"
#include "base/text.h"

#include <sha2.h>
#include <string.h>

#define DIGITS "0123456789"
#define NAME_CHARACTERS "abcdefghijklmnopqrstuvwxyz-_" DIGITS

static bool has_only(const char *word, const char *characters)
{
    return !word[strspn(word, characters)];
}

/* A longer one may be a PIN, or the number of a customer. */
static bool is_short_number(const char *word)
{
    enum { MOST_DIGITS = 3 };
    return has_only(word, DIGITS ".") && strlen(word) <= MOST_DIGITS + (size_t)text_has(word, ".");
}

/* Not a URL, a NAME=VALUE or a line for a shell. */
static bool is_plain_path(const char *word)
{
    return *word != '-' && !strpbrk(word, " \t\n=@?&;") && !text_has(word, "://");
}

static bool is_python(const char *word)
{
    const char *name = path_name(word);
    return text_equal(name, "python.exe") ||
           (text_starts_with(name, "python") && has_only(name + strlen("python"), DIGITS "."));
}

static bool is_program(const char *word)
{
    static const char *const names[] = {"*.py",  "*.ipynb", "*.sh", "*.R", "*.jl", "*.bat",
                                        "*.ps1", "sh",      "bash", "env", "run"};
    for (size_t i = 0; i < COUNT_OF(names); i++)
        if (wildcard_matches(names[i], word))
            return true;
    return is_python(word);
}

static bool names_a_program(const char *const *words, size_t place)
{
    bool is_module =
        place >= 2 && text_equal(words[place - 1], "-m") && is_python(words[place - 2]);
    return is_plain_path(words[place]) && (place == 0 || is_module || is_program(words[place]));
}

/* A short option may have its value joined to it, as in -psecret. */
static bool is_option(const char *word)
{
    return text_starts_with(word, "--") ? has_only(word, NAME_CHARACTERS)
                                        : wildcard_matches("-[[:alnum:]]", word);
}

static const char *mask_word(const char *const *words, size_t place)
{
    const char *word = words[place];
    if (names_a_program(words, place) || is_option(word) || is_short_number(word))
        return text_for_shell(word);
    if (!is_option(setting_name(word)))
        return MASKED_WORD;
    return is_short_number(setting_text(word)) ? text_for_shell(word)
                                               : text_format("%s=" MASKED_WORD, setting_name(word));
}

/* Saved results pair up by it, so it must not change. */
const char *command_line_hash(const char *line)
{
    enum { HASH_DIGITS = 10 };
    char hash[SHA256_DIGEST_STRING_LENGTH];
    return intern(text_part(SHA256Data((const uint8_t *)line, strlen(line), hash), HASH_DIGITS));
}

void command_line_record(struct case_spec *spec, const char *const *words)
{
    struct buffer whole = {0};
    struct buffer masked = {0};
    for (size_t i = 0; words[i]; i++) {
        buffer_join(&whole, " ", text_for_shell(words[i]));
        buffer_join(&masked, " ", mask_word(words, i));
    }
    spec->command_hash = command_line_hash(buffer_finish(&whole));
    spec->command_line = intern(buffer_finish(&masked));
}
