#include "bench/run/inbox.h"

#include "base/text.h"

#include <stdlib.h>
#include <string.h>

enum { MAX_LINE_BYTES = 64 << 20 };

static void take_line(struct inbox *inbox, const char *line, size_t length)
{
    struct message message;
    struct error problem = {0};
    record_init(&message_record, &message);
    json_t *json = json_loadb(line, length, 0, NULL);
    bool understood = json && record_from_json(&message_record, json, &message, &problem);
    json_decref(json);
    inbox->garbled |= !understood;
    if (understood && !message.phase && !inbox->replied) {
        inbox->last = message;
        inbox->replied = true;
        return;
    }
    if (understood && message.phase)
        inbox->phase = message.phase;
    if (!text_equal(inbox->phase, "close") && !text_equal(inbox->phase, "exit"))
        inbox->last_working_phase = inbox->phase;
    record_free(&message_record, &message);
}

void inbox_add_messages(struct inbox *inbox, const char *bytes, size_t count)
{
    while (count > 0 && !inbox->garbled) {
        const char *end = memchr(bytes, '\n', count);
        size_t taken = end ? (size_t)(end - bytes) + 1 : count;
        size_t length = inbox->line_length + taken;
        char *line = length <= MAX_LINE_BYTES ? realloc(inbox->line, length) : NULL;
        inbox->garbled = !line;
        if (!line)
            return;
        memcpy(line + inbox->line_length, bytes, taken);
        inbox->line = line;
        inbox->line_length = end ? 0 : length;
        if (end)
            take_line(inbox, line, length);
        bytes += taken;
        count -= taken;
    }
}

void inbox_add_log(struct inbox *inbox, const char *bytes, size_t count)
{
    size_t taken = MIN_OF(count, INBOX_LOG_BYTES);
    size_t kept = MIN_OF(inbox->log_length, INBOX_LOG_BYTES - taken);
    memmove(inbox->log, inbox->log + inbox->log_length - kept, kept);
    memcpy(inbox->log + kept, bytes + count - taken, taken);
    inbox->log_length = kept + taken;
    for (size_t i = kept; i < inbox->log_length; i++)
        if (!inbox->log[i])
            inbox->log[i] = ' ';
    inbox->log[inbox->log_length] = '\0';
}

void inbox_free(struct inbox *inbox)
{
    free(inbox->line);
    if (inbox->replied)
        record_free(&message_record, &inbox->last);
}
