#include "probes/symbols/names.h"

#include "base/buffer.h"
#include "base/os/library.h"
#include "base/text.h"

#include <stdlib.h>
#include <string.h>

typedef char *demangler(const char *name, char *buffer, size_t *length, int *status);

static demangler *find_demangler(void)
{
    static const struct symbol symbol = {.name = "__cxa_demangle"};
    static demangler *demangle;
    static bool has_looked;
    if (!has_looked)
        library_open("libstdc++.so.6", &symbol, 1, &demangle, &(struct error){0});
    has_looked = true;
    return demangle;
}

const char *name_demangle(const char *name)
{
    demangler *demangle = text_starts_with(name, "_Z") ? find_demangler() : NULL;
    char *demangled = demangle ? demangle(name, NULL, NULL, &(int){0}) : NULL;
    const char *text = text_copy(text_or(demangled, name));
    free(demangled);
    return text;
}

/* The length of "operator<<", "operator()" or "operator new" at the start of the text, or 0. */
static size_t operator_length(const char *text)
{
    size_t length = strlen("operator");
    if (!text_starts_with(text, "operator"))
        return 0;
    if (text[length] == ' ')
        return length + strcspn(text + length, "(<");
    if (text_starts_with(text + length, "()"))
        return length + strlen("()");
    return length + strspn(text + length, "<>=!+-*/%&|^~[],");
}

/* Gives what follows the bracket that closes the one at the start. */
static const char *skip_brackets(const char *text)
{
    int depth = 0;
    do {
        depth += strchr("<([{", *text) != NULL;
        depth -= strchr(">)]}", *text) != NULL;
        text += MAX_OF(operator_length(text), 1);
    } while (*text && depth > 0);
    return text;
}

/* Rust ends each name with a hash of its types. */
static bool is_hash(const char *text)
{
    const size_t digits = 16;
    return text_starts_with(text, "::h") &&
           strspn(text + strlen("::h"), "0123456789abcdef") == digits;
}

const char *name_shorten(const char *demangled)
{
    static const char anonymous[] = "(anonymous namespace)::";
    struct buffer name = {0};
    for (const char *at = demangled; *at && *at != '.' && !is_hash(at);) {
        size_t length = MAX_OF(operator_length(at), 1);
        if (text_starts_with(at, anonymous)) {
            at += strlen(anonymous);
        } else if (*at == '(' && name.length && !text_ends_with(name.bytes, "decltype")) {
            break; /* the parameters */
        } else if (strchr("<([{", *at)) {
            at = skip_brackets(at);
        } else if (*at == ' ') { /* so far it was the return type */
            buffer_free(&name);
            at++;
        } else {
            buffer_add_bytes(&name, at, length);
            at += length;
        }
    }
    return name.length ? buffer_finish(&name) : demangled;
}
