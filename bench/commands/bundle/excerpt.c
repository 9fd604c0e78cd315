#include "bench/commands/bundle/excerpt.h"

#include <ctype.h>
#include <string.h>

#define BODY_START "\n{\n"
#define BODY_END "\n}\n"

struct function {
    const char *name; /* NULL if none was found */
    const char *start, *end;
};

static bool is_in_name(char letter)
{
    return isalnum((unsigned char)letter) || letter == '_';
}

/* The name comes before the parenthesis that the last one of the head closes. */
static const char *name_before(const char *text, const char *closing)
{
    const char *end = closing;
    for (int depth = 1; depth > 0 && end > text;) {
        end--;
        depth += (*end == ')') - (*end == '(');
    }
    const char *start = end;
    while (start > text && is_in_name(start[-1]))
        start--;
    return text_part(start, (size_t)(end - start));
}

static struct function next_function(const char *text)
{
    const char *body = strstr(text, ")" BODY_START);
    const char *end = body ? strstr(body, BODY_END) : NULL;
    if (!end)
        return (struct function){0};
    const char *start = body;
    while (start > text && !(start[-1] == '\n' && start[0] == '\n'))
        start--;
    return (struct function){
        .name = name_before(text, body), .start = start, .end = end + strlen(BODY_END)};
}

static size_t count_mentions(const char *text, const char *name)
{
    size_t count = 0;
    size_t length = strlen(name);
    for (const char *at = strstr(text, name); at; at = strstr(at + length, name))
        count += (at == text || !is_in_name(at[-1])) && !is_in_name(at[length]);
    return count;
}

static bool is_used(const char *name, const char **const *helpers, size_t count, const char *code)
{
    size_t mentions = 0;
    for (size_t i = 0; i < count; i++)
        mentions += count_mentions(*helpers[i], name);
    return mentions > 1 || text_equal(name, "main") || count_mentions(code, name) > 0;
}

/* Says whether it found one. */
static bool drop_one(const char **text, const char **const *helpers, size_t count, const char *code)
{
    for (struct function found = next_function(*text); found.name; found = next_function(found.end))
        if (!is_used(found.name, helpers, count, code)) {
            *text = text_format("%.*s%s", (int)(found.start - *text), *text, found.end);
            return true;
        }
    return false;
}

void excerpt_drop_unused(const char **const *helpers, size_t count, const char *code)
{
    for (bool has_dropped = true; has_dropped;) {
        has_dropped = false;
        for (size_t i = 0; i < count; i++)
            has_dropped |= drop_one(helpers[i], helpers, count, code);
    }
}

const char *excerpt_function(const char *source, const char *name)
{
    const char *definition = NULL;
    for (struct function found = next_function(source); found.name;
         found = next_function(found.end)) {
        const char *start = found.start + strspn(found.start, "\n");
        if (text_equal(found.name, name))
            definition = text_part(start, (size_t)(found.end - start));
    }
    return definition;
}
