#include "bench/privacy/scrubber.h"

#include "base/buffer.h"
#include "base/os/file.h"
#include "base/os/pattern.h"
#include "base/os/self.h"
#include "base/os/system.h"
#include "base/text.h"
#include "bench/engines/engine.h"
#include "bench/privacy/public.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

/* Shorter values, such as "1" or "xterm", tell nothing and turn up everywhere. */
enum { SHORTEST_SECRET = 8 };

enum { PATH_PATTERN, HOME_PATTERN, VARIABLE_PATTERN };

#define PATH_PART "[/\\]+[^/\\[:space:]\"':;,()*]+"

/* The first group stays, and the rest of the match is replaced. */
static const struct {
    const char *pattern, *replacement;
    bool ignores_case;
} rules[SCRUBBER_PATTERNS] = {
    [PATH_PATTERN] = {"(^|[^[:alnum:]_]|-[IL])(\\[removed]|~|([[:alpha:]]:|\\.\\.?)?" PATH_PART ")"
                      "(" PATH_PART ")+/?",
                      REMOVED, false},
    [HOME_PATTERN] = {"(^|[^[:alnum:]_./~-])([/\\][[:alnum:]_.-]+)*[/\\]"
                      "(home[0-9]*|Users|users)[/\\]([^/\\"
                      "[:space:]\"':;,)]+)",
                      "~", false},
    [VARIABLE_PATTERN] = {"\\b([A-Z][A-Z0-9_]{2,}=)(\"[^\"\n]*\"|'[^'\n]*'|[^[:space:]]+)", REMOVED,
                          false},
    {"()[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}", "[uuid]", true},
    {"(\\b(serial[ _-]?(number|no\\.?)?|s/n|uuid|host ?name|user ?name)\"?[ \t]*[:=#][ "
     "\t]*)[^[:space:],;]+",
     REMOVED, true},
    {"()\\b([0-9a-f]{2}:){5}[0-9a-f]{2}\\b", "[address]", true},
    {"()\\b(10\\.[0-9]{1,3}|192\\.168|172\\.(1[6-9]|2[0-9]|3[01]))\\.[0-9]{1,3}\\.[0-9]{1,3}\\b",
     "[address]", false},
    {"()[[:alnum:]_.+-]+@[[:alpha:]][[:alnum:].-]+", "[address]", false},
};

static void remember(text_list *list, const char *text, struct error *error)
{
    if (!text_is_empty(text))
        text_list_add_once(list, text, error);
}

/* Packages are built under these accounts, and images come with them. They name nobody, and are
 * parts of other words, as in x86_64-conda-linux-gnu. */
static bool is_stock_name(const char *name)
{
    static const char *const names[] = {"conda", "root",   "runner", "build",  "builder",  "user",
                                        "linux", "ubuntu", "debian", "fedora", "localhost"};
    for (size_t i = 0; i < COUNT_OF(names); i++)
        if (text_equal(name, names[i]))
            return true;
    return false;
}

void scrubber_add_name(struct scrubber *scrubber, const char *name)
{
    if (!is_stock_name(name))
        remember(&scrubber->names, name, scrubber->error);
}

/* Such as conda's HOST=x86_64-conda-linux-gnu, or an environment that is named after a library. */
static bool is_public_word(const char *value)
{
    bool is_target = wildcard_matches("*-linux-gnu", value) && !strpbrk(value, "/ ");
    return is_target || engine_find(value, &(struct error){0});
}

const char *name_without_folders(const char *path)
{
    const char *name = path;
    for (const char *at = path; *at; at++)
        if (*at == '/' || *at == '\\')
            name = at + 1;
    return name;
}

/* A vendor needs the name of a library or of its source file, and of no other file. */
static const char *name_if_code(const char *path)
{
    static const char *const kinds[] = {"*.so",     "*.so.[0-9]*", "*.dll", "*.[ch]",
                                        "*.[ch]pp", "*.c[clu]",    "*.cuh"};
    const char *name = name_without_folders(path);
    for (size_t i = 0; i < COUNT_OF(kinds); i++)
        if (wildcard_matches(kinds[i], name))
            return text_format("/%s", name);
    return "";
}

/* The longest come first, as a text no longer matches once a part of it has been replaced. */
static int longest_first(const void *left, const void *right)
{
    size_t a = strlen(*(const char *const *)left);
    size_t b = strlen(*(const char *const *)right);
    return (a < b) - (a > b);
}

void scrubber_add_secret(struct scrubber *scrubber, const char *text)
{
    remember(&scrubber->secrets, text, scrubber->error);
    if (scrubber->secrets.count)
        qsort(scrubber->secrets.items, scrubber->secrets.count, sizeof(char *), longest_first);
}

void scrubber_add_variable(struct scrubber *scrubber, const char *name, const char *value)
{
    if (strlen(text_or(value, "")) < SHORTEST_SECRET || is_public_word(value) ||
        (is_public_variable(name) && is_public_value(value)))
        return;
    bool is_path = *value == '/' || text_has(value, ":\\");
    if (is_path && *name_if_code(value))
        scrubber_add_folder_of(scrubber, value);
    else if (!is_path || !scrubber->keeps_paths)
        scrubber_add_secret(scrubber, value);
}

/* The pattern for paths cannot tell where one ends that has a space in it. */
void scrubber_add_folder_of(struct scrubber *scrubber, const char *path)
{
    size_t length = path ? (size_t)(name_without_folders(path) - path) : 0;
    if (length > 1 && !scrubber->keeps_paths)
        scrubber_add_secret(scrubber, text_part(path, length - 1));
}

bool scrubber_open(struct scrubber *scrubber, bool keeps_paths, struct error *error)
{
    *scrubber = (struct scrubber){.homes = {getenv(HOME_VARIABLE), self_user_home()},
                                  .keeps_paths = keeps_paths,
                                  .error = error};
    const char *host = text_or(self_host_name(), "");
    const char *const names[] = {host,
                                 text_part(host, strcspn(host, ".")),
                                 getenv("HOSTNAME"),
                                 self_user_name(),
                                 getenv("USER"),
                                 getenv("LOGNAME"),
                                 getenv("SUDO_USER")};
    for (size_t i = 0; i < COUNT_OF(names); i++)
        scrubber_add_name(scrubber, names[i]);
    for (const char *const *setting = environment_own_settings(); *setting; setting++)
        scrubber_add_variable(scrubber, setting_name(*setting), setting_text(*setting));
    for (size_t i = 0; i < SCRUBBER_PATTERNS; i++)
        scrubber->patterns[i] = regex_open(rules[i].pattern, rules[i].ignores_case, error);
    return error->kind == ERROR_NONE;
}

void scrubber_close(struct scrubber *scrubber)
{
    for (size_t i = 0; i < SCRUBBER_PATTERNS; i++)
        regex_close(scrubber->patterns[i]);
    free(scrubber->names.items);
    free(scrubber->secrets.items);
}

static bool is_public_setting(const char *text)
{
    const char *word = text_part(text, strcspn(text, " \t\r\n"));
    return is_public_variable(setting_name(word)) && is_public_value(setting_text(word));
}

static const char *replace_matches(struct scrubber *scrubber, size_t rule, const char *text)
{
    enum { WHOLE_MATCH, KEPT_PART, HOME_OWNER = 4 };
    struct buffer scrubbed = {0};
    struct regex_group groups[REGEX_GROUPS];
    size_t at = 0;
    for (; regex_find(scrubber->patterns[rule], text, at, groups); at = groups[WHOLE_MATCH].end) {
        struct regex_group owner = groups[HOME_OWNER];
        if (rule == HOME_PATTERN)
            scrubber_add_name(scrubber, text_part(text + owner.start, owner.end - owner.start));
        const char *match = text + groups[WHOLE_MATCH].start;
        if (rule == VARIABLE_PATTERN && is_public_setting(match)) {
            buffer_add_bytes(&scrubbed, text + at, groups[WHOLE_MATCH].end - at);
        } else {
            buffer_add_bytes(&scrubbed, text + at, groups[KEPT_PART].end - at);
            buffer_add(&scrubbed, rules[rule].replacement);
        }
        if (rule == PATH_PATTERN) {
            const char *path =
                text_part(match, groups[WHOLE_MATCH].end - groups[WHOLE_MATCH].start);
            buffer_add(&scrubbed, name_if_code(path));
        }
    }
    if (at == 0)
        return text;
    buffer_add(&scrubbed, text + at);
    return buffer_finish(&scrubbed);
}

static const char *replace_word(const char *text, const char *word, const char *replacement)
{
    size_t length = strlen(text_or(word, ""));
    if (length <= 1)
        return text;
    struct buffer replaced = {0};
    const char *rest = text;
    for (const char *at = strstr(text, word); at; at = strstr(at + length, word)) {
        bool starts =
            at == text || !isalnum((unsigned char)*(at - 1)) || !isalnum((unsigned char)*at);
        if (starts && !isalnum((unsigned char)at[length])) {
            buffer_add_bytes(&replaced, rest, (size_t)(at - rest));
            buffer_add(&replaced, replacement);
            rest = at + length;
        }
    }
    if (rest == text)
        return text;
    buffer_add(&replaced, rest);
    return buffer_finish(&replaced);
}

const char *scrub(struct scrubber *scrubber, const char *text)
{
    if (!text)
        return NULL;
    LIST_EACH (secret, &scrubber->secrets)
        text = replace_word(text, *secret, REMOVED);
    for (size_t i = 0; i < COUNT_OF(scrubber->homes); i++)
        text = replace_word(text, scrubber->homes[i], "~");
    for (size_t rule = scrubber->keeps_paths ? HOME_PATTERN : PATH_PATTERN;
         rule < SCRUBBER_PATTERNS; rule++)
        text = replace_matches(scrubber, rule, text);
    LIST_EACH (name, &scrubber->names)
        text = replace_word(text, *name, "[name]");
    return text;
}

bool privacy_has_changed(const char *text)
{
    return strpbrk(text_or(text, ""), "~[") != NULL;
}

/* The length of what scrubbing has put in at the start of the text, or 0. */
static size_t mark_length(const char *text)
{
    static const char *const marks[] = {"~", REMOVED, "[name]", "[uuid]", "[address]"};
    for (size_t i = 0; i < COUNT_OF(marks); i++)
        if (text_starts_with(text, marks[i]))
            return strlen(marks[i]);
    return 0;
}

/* A mark stands for any text. After a mismatch, the latest mark takes one more character. */
bool privacy_could_stand_for(const char *scrubbed, const char *text)
{
    const char *after_mark = NULL;
    const char *retry = NULL;
    while (*text || *scrubbed) {
        if (mark_length(scrubbed)) {
            scrubbed += mark_length(scrubbed);
            after_mark = scrubbed;
            retry = text;
        } else if (*scrubbed == *text) {
            scrubbed++;
            text++;
        } else if (retry && *retry) {
            scrubbed = after_mark;
            text = ++retry;
        } else {
            return false;
        }
    }
    return true;
}
