#include "bench/bundle/privacy.h"

#include "base/text.h"
#include "probes/host/host.h"
#include "reports/result/schema.h"

#include <ctype.h>
#include <pwd.h>
#include <stdlib.h>
#include <string.h>
#include <sys/utsname.h>
#include <unistd.h>

/* Shorter values, such as "1" or "xterm", tell nothing and turn up everywhere. */
enum { SHORTEST_SECRET = 8 };

enum { HOME_PATTERN, VARIABLE_PATTERN };

/* The first group stays, and the rest of the match is replaced. */
static const struct {
    const char *pattern, *replacement;
    int flags;
} rules[PRIVACY_PATTERNS] = {
    [HOME_PATTERN] = {"(^|[^[:alnum:]_./~-])(/[[:alnum:]_.-]+)*/(home[0-9]*|Users|users)/([^/"
                      "[:space:]\"':;,)]+)",
                      "~", 0},
    [VARIABLE_PATTERN] = {"\\b([A-Z][A-Z0-9_]{2,}=)(\"[^\"\n]*\"|'[^'\n]*'|[^[:space:]]+)",
                          "[removed]", 0},
    {"()[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}", "[uuid]", REG_ICASE},
    {"(\\b(serial[ _-]?(number|no\\.?)?|s/n|uuid|host ?name|user ?name)\"?[ \t]*[:=#][ "
     "\t]*)[^[:space:],;]+",
     "[removed]", REG_ICASE},
    {"()\\b([0-9a-f]{2}:){5}[0-9a-f]{2}\\b", "[address]", REG_ICASE},
    {"()\\b(10\\.[0-9]{1,3}|192\\.168|172\\.(1[6-9]|2[0-9]|3[01]))\\.[0-9]{1,3}\\.[0-9]{1,3}\\b",
     "[address]", 0},
    {"()[[:alnum:]_.+-]+@[[:alpha:]][[:alnum:].-]+", "[address]", 0},
};

static void remember(text_list *list, const char *text, struct error *error)
{
    LIST_EACH (known, list)
        if (text_equal(*known, text))
            return;
    const char **added = text_is_empty(text) ? NULL : LIST_ADD(list, error);
    if (added)
        *added = text_copy(text);
}

/* The system's own folders are no secret, and a vendor needs the paths of the libraries there.
 * The user's own folders are left to the rules on homes and names. */
static bool may_be_secret(const char *name, const char *value)
{
    bool is_system_path = text_starts_with(value, "/usr") || text_starts_with(value, "/bin") ||
                          text_starts_with(value, "/opt");
    bool is_own_folder =
        text_equal(name, "HOME") || text_equal(name, "PWD") || text_equal(name, "OLDPWD");
    return strlen(value) >= SHORTEST_SECRET && !is_system_path && !is_own_folder &&
           !host_variable_is_recorded(name);
}

static int longest_first(const void *left, const void *right)
{
    size_t a = strlen(*(const char *const *)left);
    size_t b = strlen(*(const char *const *)right);
    return (a < b) - (a > b);
}

static void sort_secrets(struct privacy *privacy)
{
    if (privacy->secrets.count)
        qsort(privacy->secrets.items, privacy->secrets.count, sizeof(char *), longest_first);
}

bool privacy_open(struct privacy *privacy, struct error *error)
{
    *privacy = (struct privacy){.error = error};
    struct utsname system = {0};
    uname(&system);
    const struct passwd *user = getpwuid(getuid());
    const char *const names[] = {
        system.nodename,    text_part(system.nodename, strcspn(system.nodename, ".")),
        getenv("HOSTNAME"), user ? user->pw_name : NULL,
        getenv("USER"),     getenv("LOGNAME"),
        getenv("SUDO_USER")};
    for (size_t i = 0; i < COUNT_OF(names); i++)
        remember(&privacy->names, names[i], error);
    for (char **setting = environ; *setting; setting++) {
        size_t length = strcspn(*setting, "=");
        if ((*setting)[length] && may_be_secret(text_part(*setting, length), *setting + length + 1))
            remember(&privacy->secrets, *setting + length + 1, error);
    }
    sort_secrets(privacy);
    privacy->homes[0] = text_copy(getenv("HOME"));
    privacy->homes[1] = user ? text_copy(user->pw_dir) : NULL;
    for (size_t *at = &privacy->compiled; *at < PRIVACY_PATTERNS; ++*at)
        if (regcomp(&privacy->patterns[*at], rules[*at].pattern, REG_EXTENDED | rules[*at].flags) !=
            0)
            return FAIL(error, ERROR_UNAVAILABLE, "out of memory for the privacy rules");
    return error->kind == ERROR_NONE;
}

void privacy_close(struct privacy *privacy)
{
    for (size_t i = 0; i < privacy->compiled; i++)
        regfree(&privacy->patterns[i]);
    free(privacy->names.items);
    free(privacy->secrets.items);
}

static const char *replace_matches(struct privacy *privacy, size_t rule, const char *text)
{
    const char *done = "";
    regmatch_t groups[5];
    for (int flags = 0;
         regexec(&privacy->patterns[rule], text, COUNT_OF(groups), groups, flags) == 0;
         flags = REG_NOTBOL) {
        bool stays = rule == VARIABLE_PATTERN &&
                     host_variable_is_recorded(text_part(
                         text + groups[1].rm_so, (size_t)(groups[1].rm_eo - groups[1].rm_so - 1)));
        if (rule == HOME_PATTERN)
            remember(&privacy->names,
                     text_part(text + groups[4].rm_so, (size_t)(groups[4].rm_eo - groups[4].rm_so)),
                     privacy->error);
        done = text_format("%s%.*s%s", done, (int)groups[!stays].rm_eo, text,
                           stays ? "" : rules[rule].replacement);
        text += groups[0].rm_eo;
    }
    return text_format("%s%s", done, text);
}

static const char *replace_word(const char *text, const char *word, const char *replacement)
{
    const char *done = "";
    const char *rest = text;
    size_t length = strlen(text_or(word, ""));
    for (const char *at = text; length > 1 && (at = strstr(at, word)); at += length) {
        bool starts = at == text || !isalnum((unsigned char)at[-1]) || !isalnum((unsigned char)*at);
        if (starts && !isalnum((unsigned char)at[length])) {
            done = text_format("%s%.*s%s", done, (int)(at - rest), rest, replacement);
            rest = at + length;
        }
    }
    return rest == text ? text : text_format("%s%s", done, rest);
}

/* Secrets come first, as they no longer match once a part of them has been replaced. */
const char *privacy_scrub(struct privacy *privacy, const char *text)
{
    text = text_or(text, "");
    LIST_EACH (secret, &privacy->secrets)
        text = replace_word(text, *secret, "[removed]");
    for (size_t i = 0; i < COUNT_OF(privacy->homes); i++)
        text = replace_word(text, privacy->homes[i], "~");
    for (size_t rule = 0; rule < PRIVACY_PATTERNS; rule++)
        text = replace_matches(privacy, rule, text);
    LIST_EACH (name, &privacy->names)
        text = replace_word(text, *name, "[name]");
    return text;
}

bool privacy_has_changed(const char *text)
{
    return strpbrk(text_or(text, ""), "~[") != NULL;
}

/* An id starts with an engine and a device, or with "command". */
static const char *scrub_id(struct privacy *privacy, const char *id)
{
    size_t own = strcspn(id, "/");
    if (id[own] && !text_starts_with(id, "command/"))
        own += 1 + strcspn(id + own + 1, "/");
    own += id[own] == '/';
    return text_format("%.*s%s", (int)own, id, privacy_scrub(privacy, id + own));
}

static bool is_among(const char *key, const char *const *keys)
{
    while (*keys && !text_equal(*keys, key))
        keys++;
    return *keys != NULL;
}

static const char *scrub_field(void *privacy, const char *key, const char *text)
{
    static const char *const our_own[] = {"engine",
                                          "device",
                                          "key",
                                          "unit",
                                          "type",
                                          "group",
                                          "section",
                                          "check",
                                          "loop",
                                          "resource",
                                          "instruction_set",
                                          "version",
                                          "driver_version",
                                          "engine_version",
                                          NULL};
    static const char *const ids[] = {"id", "id_after", NULL};
    if (is_among(key, our_own))
        return text;
    return is_among(key, ids) ? scrub_id(privacy, text) : privacy_scrub(privacy, text);
}

/* Twice, as a later text may show whose name an earlier one held. */
void privacy_scrub_record(struct privacy *privacy, const struct record *record, void *value)
{
    record_change_texts(record, value, scrub_field, privacy);
    record_change_texts(record, value, scrub_field, privacy);
}

static void forget_own_words(struct privacy *privacy, struct result *result, const char *name,
                             bool keeps_table)
{
    result->name = name;
    if (result->watch.command)
        remember(&privacy->secrets, result->watch.command, privacy->error);
    if (!keeps_table && result->data.hash) {
        result->data.file = "a table that is not included";
        result->data.target = result->data.remarks = NULL;
    }
}

void privacy_scrub_result(struct privacy *privacy, struct result *result, bool keeps_table)
{
    forget_own_words(privacy, result, NULL, keeps_table);
    LIST_EACH (input, &result->inputs)
        forget_own_words(privacy, input,
                         input == &result->inputs.items[result->inputs.count - 1] ? "after"
                                                                                  : "before",
                         keeps_table);
    sort_secrets(privacy);
    privacy_scrub_record(privacy, &result_record, result);
}
