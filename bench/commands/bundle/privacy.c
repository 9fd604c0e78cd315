#include "bench/commands/bundle/privacy.h"

#include "base/buffer.h"
#include "base/os/file.h"
#include "base/os/pattern.h"
#include "base/os/self.h"
#include "base/os/system.h"
#include "base/text.h"
#include "bench/engines/engine.h"
#include "probes/host/host.h"
#include "reports/analysis/findings.h"
#include "reports/result/schema.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

/* Shorter values, such as "1" or "xterm", tell nothing and turn up everywhere. */
enum { SHORTEST_SECRET = 8 };

enum { HOME_PATTERN, VARIABLE_PATTERN };

/* The first group stays, and the rest of the match is replaced. */
static const struct {
    const char *pattern, *replacement;
    bool ignores_case;
} rules[PRIVACY_PATTERNS] = {
    [HOME_PATTERN] = {"(^|[^[:alnum:]_./~-])([/\\][[:alnum:]_.-]+)*[/\\]"
                      "(home[0-9]*|Users|users)[/\\]([^/\\"
                      "[:space:]\"':;,)]+)",
                      "~", false},
    [VARIABLE_PATTERN] = {"\\b([A-Z][A-Z0-9_]{2,}=)(\"[^\"\n]*\"|'[^'\n]*'|[^[:space:]]+)",
                          "[removed]", false},
    {"()[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}", "[uuid]", true},
    {"(\\b(serial[ _-]?(number|no\\.?)?|s/n|uuid|host ?name|user ?name)\"?[ \t]*[:=#][ "
     "\t]*)[^[:space:],;]+",
     "[removed]", true},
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

static void remember_name(struct privacy *privacy, const char *name)
{
    if (!is_stock_name(name))
        remember(&privacy->names, name, privacy->error);
}

/* Such as conda's HOST=x86_64-conda-linux-gnu, or an environment that is named after a library. */
static bool is_public_word(const char *value)
{
    bool is_target = wildcard_matches("*-linux-gnu", value) && !strpbrk(value, "/ ");
    return is_target || engine_find(value, &(struct error){0});
}

/* The system's own folders are no secret, and a vendor needs the paths of the libraries there.
 * The user's own folders are left to the rules on homes and names. */
static bool may_be_secret(const char *name, const char *value)
{
    bool is_system_path = text_starts_with(value, "/usr") || text_starts_with(value, "/bin") ||
                          text_starts_with(value, "/opt");
    bool is_own_folder =
        text_equal(name, HOME_VARIABLE) || text_equal(name, "PWD") || text_equal(name, "OLDPWD");
    return strlen(value) >= SHORTEST_SECRET && !is_system_path && !is_own_folder &&
           !is_public_word(value) && !host_variable_is_recorded(name);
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

bool privacy_open(struct privacy *privacy, const struct request *request, struct error *error)
{
    *privacy = (struct privacy){.homes = {getenv(HOME_VARIABLE), self_user_home()},
                                .keeps_table = request->includes_data,
                                .keeps_code = request->includes_code,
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
        remember_name(privacy, names[i]);
    for (const char *const *setting = environment_own_settings(); *setting; setting++)
        if (may_be_secret(setting_name(*setting), setting_text(*setting)))
            remember(&privacy->secrets, setting_text(*setting), error);
    sort_secrets(privacy);
    for (size_t i = 0; i < PRIVACY_PATTERNS; i++)
        privacy->patterns[i] = regex_open(rules[i].pattern, rules[i].ignores_case, error);
    return error->kind == ERROR_NONE;
}

void privacy_close(struct privacy *privacy)
{
    for (size_t i = 0; i < PRIVACY_PATTERNS; i++)
        regex_close(privacy->patterns[i]);
    free(privacy->names.items);
    free(privacy->secrets.items);
}

static const char *replace_matches(struct privacy *privacy, size_t rule, const char *text)
{
    enum { WHOLE_MATCH, KEPT_PART, HOME_OWNER = 4 };
    struct buffer scrubbed = {0};
    struct regex_group groups[REGEX_GROUPS];
    size_t at = 0;
    for (; regex_find(privacy->patterns[rule], text, at, groups); at = groups[WHOLE_MATCH].end) {
        struct regex_group owner = groups[HOME_OWNER];
        if (rule == HOME_PATTERN)
            remember_name(privacy, text_part(text + owner.start, owner.end - owner.start));
        const char *match = text + groups[WHOLE_MATCH].start;
        if (rule == VARIABLE_PATTERN && host_variable_is_recorded(setting_name(match))) {
            buffer_add_bytes(&scrubbed, text + at, groups[WHOLE_MATCH].end - at);
        } else {
            buffer_add_bytes(&scrubbed, text + at, groups[KEPT_PART].end - at);
            buffer_add(&scrubbed, rules[rule].replacement);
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

/* Secrets come first, as they no longer match once a part of them has been replaced. */
const char *privacy_scrub(struct privacy *privacy, const char *text)
{
    if (!text)
        return NULL;
    LIST_EACH (secret, &privacy->secrets)
        text = replace_word(text, *secret, "[removed]");
    if (privacy->hidden_call) {
        text = replace_word(text, privacy->hidden_call, BUNDLED_CODE ":function");
        text = replace_word(text, call_file_of(privacy->hidden_call), BUNDLED_CODE);
    }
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

/* The length of what scrubbing has put in at the start of the text, or 0. */
static size_t mark_length(const char *text)
{
    static const char *const marks[] = {"~", "[removed]", "[name]", "[uuid]", "[address]"};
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

/* An id starts with an engine and a device, or with "command" or "call". */
static const char *scrub_id(struct privacy *privacy, const char *id)
{
    size_t own = strcspn(id, "/");
    if (id[own] && !text_starts_with(id, "command/") && !text_starts_with(id, "call/"))
        own += 1 + strcspn(id + own + 1, "/");
    own += id[own] == '/';
    return text_format("%.*s%s", (int)own, id, privacy_scrub(privacy, id + own));
}

static const char *scrub_field(void *context, enum field_privacy treatment, const char *text)
{
    struct privacy *privacy = context;
    if (treatment == PRIVACY_PUBLIC)
        return text;
    if (treatment == PRIVACY_LEFT_OUT || (treatment == PRIVACY_LOG && privacy->hidden_call))
        return NULL;
    if (treatment == PRIVACY_CODE && !privacy->keeps_code)
        return "[removed]";
    if (treatment == PRIVACY_TABLE && !privacy->keeps_table)
        return "[removed]";
    return treatment == PRIVACY_ID ? scrub_id(privacy, text) : privacy_scrub(privacy, text);
}

/* Findings quote a log's telling line, a FILE:LINE as it is, and a variable between backticks. */
static const char *note_secret(void *context, enum field_privacy treatment, const char *text)
{
    struct privacy *privacy = context;
    if (treatment == PRIVACY_LEFT_OUT)
        remember_name(privacy, text);
    if (treatment == PRIVACY_SECRET)
        remember(&privacy->secrets, text, privacy->error);
    if (treatment == PRIVACY_CODE && !privacy->keeps_code)
        remember(&privacy->secrets, strchr(text, ':') ? text : text_format("`%s`", text),
                 privacy->error);
    if (treatment == PRIVACY_LOG && privacy->hidden_call)
        remember(&privacy->secrets,
                 telling_line(&(struct status){.outcome = OUTCOME_CRASHED, .log = text}),
                 privacy->error);
    return text;
}

/* Twice, as a later text may show whose name an earlier one held. */
void privacy_scrub_record(struct privacy *privacy, const struct record *record, void *value)
{
    record_change_texts(record, value, note_secret, privacy);
    sort_secrets(privacy);
    record_change_texts(record, value, scrub_field, privacy);
    record_change_texts(record, value, scrub_field, privacy);
}

static void note_folder(struct privacy *privacy, const char *folder)
{
    if (!text_is_empty(folder))
        remember(&privacy->secrets, text_part(folder, strlen(folder) - 1), privacy->error);
}

static void note_call(struct privacy *privacy, const struct case_spec *spec)
{
    if (spec->call_file)
        note_folder(privacy, path_folder(spec->call_file));
    if (spec->call_name && !privacy->keeps_code)
        privacy->hidden_call = spec->call_name;
}

/* A project's environment often lies in its folder, or is named after it. */
static void note_python(struct privacy *privacy, const struct result *result)
{
    LIST_EACH (item, &result->cases)
        note_call(privacy, &item->spec);
    LIST_EACH (leak, &result->leaks)
        note_call(privacy, &leak->spec);
    const char *python = fact_text(&result->environment, "python.executable");
    const char *folder = path_folder(text_or(python, ""));
    if (text_ends_with(folder, "/bin/") && !text_starts_with(folder, "/usr/"))
        note_folder(privacy, text_part(folder, strlen(folder) - strlen("bin/")));
    if (text_ends_with(folder, "\\Scripts\\"))
        note_folder(privacy, text_part(folder, strlen(folder) - strlen("Scripts\\")));
}

void privacy_scrub_result(struct privacy *privacy, struct result *result)
{
    note_python(privacy, result);
    LIST_EACH (input, &result->inputs)
        note_python(privacy, input);
    result->name = NULL;
    LIST_EACH (input, &result->inputs)
        input->name = input == result_newest(result) ? "after" : "before";
    privacy_scrub_record(privacy, &result_record, result);
}
