#include "reports/render/wrap.h"

#include "base/buffer.h"
#include "base/os/escape.h"
#include "base/os/utf8.h"
#include "base/text.h"

#include <ctype.h>
#include <string.h>

static const char CUT_MARK[] = "...";

/* Clean text is valid UTF-8. */
static size_t character_length(const char *text)
{
    size_t length = 1;
    while ((text[length] & 0xC0) == 0x80)
        length++;
    return length;
}

static size_t character_columns(const char *text)
{
    static const struct {
        uint32_t first, last;
    } wide[] = {{0x1100, 0x115F}, {0x2E80, 0xA4CF},   {0xAC00, 0xD7A3},
                {0xF900, 0xFAFF}, {0xFE30, 0xFE6F},   {0xFF00, 0xFF60},
                {0xFFE0, 0xFFE6}, {0x1F300, 0x1FAFF}, {0x20000, 0x3FFFD}};
    uint32_t code = 0;
    utf8_decode(text, character_length(text), &code);
    for (size_t i = 0; i < COUNT_OF(wide); i++)
        if (code >= wide[i].first && code <= wide[i].last)
            return 2;
    return 1;
}

size_t wrap_columns(const char *text)
{
    size_t columns = 0;
    for (; *text; text += character_length(text))
        columns += character_columns(text);
    return columns;
}

/* How many bytes of the text fit in so many columns. */
static size_t length_within(const char *text, size_t room)
{
    size_t length = 0;
    while (text[length] && character_columns(text + length) <= room) {
        room -= character_columns(text + length);
        length += character_length(text + length);
    }
    return length;
}

/* Such as "4.06", "(12" or "10M", or a word that comes before its number, as in "10M x 28". */
static bool needs_next_word(const char *word, size_t length)
{
    size_t start = strspn(word, "(-+");
    if (start >= length || !isdigit((unsigned char)word[start]))
        return text_starts_with(word, "x ") || text_starts_with(word, "depth ");
    size_t end = start + strspn(word + start, "0123456789.");
    if (word[end] == 'k' || word[end] == 'M')
        end++;
    return end == length && word[end - 1] != '.';
}

/* Of the command that starts the text, with any punctuation around its backticks; or 0. A command
 * for the system's shell has no backticks, and runs to the end of the text. */
static size_t command_length(const char *text)
{
    if (text_starts_with(text, "sudo ") || text_starts_with(text, "export "))
        return strlen(text);
    const char *opening = text + strspn(text, "(");
    const char *closing = *opening == '`' ? strchr(opening + 1, '`') : NULL;
    return closing ? (size_t)(closing - text) + strcspn(closing, " ") : 0;
}

/* Of the words that start the text and belong on one line, up to about `limit` bytes. */
static size_t phrase_length(const char *text, size_t limit)
{
    size_t command = command_length(text);
    if (command)
        return command;
    size_t start = 0;
    size_t end = strcspn(text, " ");
    while (end <= limit && text[end] && text[end + 1] && text[end + 1] != '`' &&
           needs_next_word(text + start, end - start)) {
        start = end + 1;
        end = start + strcspn(text + start, " ");
    }
    return end;
}

/* A phrase that is wider than a line is broken at a space, or else after a slash. */
static size_t forced_length(const char *text, size_t fitting)
{
    for (const char *mark = " /"; *mark; mark++)
        for (size_t at = fitting; at > fitting / 2; at--)
            if (text[at - 1] == *mark)
                return *mark == ' ' ? at - 1 : at;
    return MAX_OF(fitting, character_length(text));
}

/* How many bytes of the text go on the next line. */
static size_t line_length(const char *text, size_t room, bool has_commands)
{
    size_t fitting = length_within(text, room);
    if (!text[fitting])
        return fitting;
    size_t length = 0;
    for (size_t next = 0; text[next]; next = length + strspn(text + length, " ")) {
        size_t end = next + phrase_length(text + next, fitting);
        if (end > fitting)
            break;
        length = end;
    }
    if (length > 0)
        return length;
    if (has_commands && command_length(text))
        return command_length(text);
    return forced_length(text, fitting);
}

const char *wrap_text(const char *text, struct wrap how)
{
    struct buffer lines = {0};
    size_t width = how.width ? how.width : SCREEN_WIDTH;
    size_t used = wrap_columns(text_or(how.prefix, ""));
    buffer_add(&lines, text_or(how.prefix, ""));
    text = text_clean(text, false);
    text += strspn(text, " ");
    for (size_t line = 1; *text; line++) {
        size_t room = width - MIN_OF(used, width);
        size_t length = line_length(text, room, how.has_commands);
        if (line == how.most_lines && text[length + strspn(text + length, " ")]) {
            room -= MIN_OF(room, strlen(CUT_MARK));
            length = line_length(text, room, false);
            bool splits_command = how.has_commands && length < command_length(text);
            buffer_add_bytes(&lines, text, splits_command ? 0 : length);
            buffer_add(&lines, CUT_MARK);
            break;
        }
        buffer_add_bytes(&lines, text, length);
        text += length + strspn(text + length, " ");
        if (*text)
            buffer_format(&lines, "\n%*s", (int)how.indent, "");
        used = how.indent;
    }
    return buffer_finish(&lines);
}

void wrap_write(FILE *out, const char *text, struct wrap how)
{
    fprintf(out, "%s\n", wrap_text(text, how));
}

size_t wrap_line_count(const char *wrapped)
{
    size_t count = *wrapped ? 1 : 0;
    for (; *wrapped; wrapped++)
        count += *wrapped == '\n';
    return count;
}

const char *wrap_pad(const char *text, size_t columns)
{
    size_t missing = columns - MIN_OF(columns, wrap_columns(text));
    return text_format("%s%*s", text, (int)missing, "");
}
