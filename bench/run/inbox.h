/* Gathers what a worker sends, in whatever pieces it arrives. */
#pragma once

#include "bench/worker/protocol.h"

#include <math.h>

enum { INBOX_LOG_BYTES = 4096 };

struct inbox {
    char *line;
    size_t line_length;
    char log[INBOX_LOG_BYTES + 1]; /* the end of its output */
    size_t log_length;
    const char *phase;
    const char *last_working_phase; /* before it began to close */
    bool replied, garbled;
    struct message last; /* valid if `replied` */
};

void inbox_add_messages(struct inbox *inbox, const char *bytes, size_t count);
void inbox_add_log(struct inbox *inbox, const char *bytes, size_t count);
void inbox_free(struct inbox *inbox);
